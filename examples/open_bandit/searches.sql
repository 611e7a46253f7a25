-- The Open Bandit Dataset (Saito, Aihara, Matsutani and Narita; ZOZO): one row is one slot of a recommendation.
-- It has no ids, so each row is a page of its own, known by the digest of the row. The file's path names the policy.
select
    md5(row_json) as search_id,
    timestamp as searched_at,
    'recommend' as surface,
    regexp_extract(file_name, 'bts|random') as ranker,
    regexp_extract(file_name, 'women|men|all') as experiment,
    ranker as variant
from delivery
