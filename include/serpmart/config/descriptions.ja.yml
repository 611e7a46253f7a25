# The settings' descriptions in Japanese, model-written. Each key is the English one, so an edit there fails a test.
The zone that days are cut in, and that times logged without one are in. For example Asia/Tokyo.:
  '日の区切りと、タイムゾーンのない時刻の解釈に使うタイムゾーン。例: Asia/Tokyo'
Extra columns of the searches to slice metrics by, such as [device, country].:
  '指標の内訳に使う、検索ログの追加の列。例: [device, country]'
How to read your files.:
  ファイルの読み方。
The folder that holds the inputs' folders, or an fsspec URL such as s3://bucket/logs.:
  各入力のフォルダを置くフォルダ。s3://bucket/logs のような fsspec の URL も使えます。
The encoding of text files that are not UTF-8, such as cp932 (Shift_JIS) or utf-16.:
  'UTF-8 以外のテキストファイルの文字コード。例: cp932 (Shift_JIS)、utf-16'
The strptime format of dates that could be read two ways, such as "%d/%m/%Y". A time of day may follow.:
  '2 通りに読める日付の strptime 書式。後ろに時刻が続いてもかまいません。例: "%d/%m/%Y"'
The decimal mark in CSV files, for those whose numbers don't show it.:
  CSV の小数点の記号。数値から判別できない場合に指定します。
'For CSV rows that are longer than the header and end in empty cells: drop those cells, or reject the rows.':
  ヘッダーより長く、末尾が空セルの CSV 行の扱い。drop はそのセルを捨て、reject は行を除外します。
A row stamped before this day comes from a wrong clock, and is rejected.:
  この日より前の時刻の行は、時計の誤りとして除外します。
A row stamped after this day is rejected too.:
  この日より後の時刻の行も除外します。
A file is refused whole when more than this share of its rows, and more than 10, are unreadable.:
  読めない行がこの割合を超え、かつ 10 行を超えるファイルは、全体を取り込みません。
'serpmart''s name to yours, such as {user_id: member.id}.':
  'serpmart の列名と自社の列名の対応。例: {user_id: member.id}'
'Columns of your logs that mean nothing: they are not read, and don''t tell two order lines apart.':
  意味を持たないログの列。読み込まず、注文明細の区別にも使いません。
As above, for this folder alone.:
  上の同名の設定を、このフォルダだけに適用します。
What separates the cells of this folder's CSV files, where their first row doesn't show it.:
  このフォルダの CSV の区切り文字。1 行目から判別できない場合に指定します。
How this folder's CSV files write a quote within quotes, or none if a quote is plain text. Rarely needed.:
  このフォルダの CSV での、引用符の中の引用符の書き方。引用符がただの文字なら none。通常は不要です。
The names of the columns, in order, for CSV and TSV files that have no header.:
  ヘッダーのない CSV と TSV の列名を、順に並べます。
The zone of this folder's times that are logged without one, such as UTC, if it is not the workspace's.:
  'このフォルダの、タイムゾーンのない時刻のタイムゾーン。ワークスペースと異なる場合に指定します。例: UTC'
The number that your logs give the first page.:
  ログでの最初のページの番号。
The position that your logs give the top item.:
  ログでの先頭アイテムの順位。
Whether revenue is the line's total, or the price of one unit, which is then multiplied by quantity.:
  revenue が明細の合計 (line) か、単価 (unit) か。単価には quantity を掛けます。
'The ordinal of the top item: 0, 1 or one for each application. By default, 0 on a day that logs any 0.':
  先頭アイテムの ordinal。0、1、またはアプリケーションごとの値。既定では、0 が記録された日は 0 です。
'The settings above, except `columns`, for each folder that a SELECT reads, as in {app: {header: [id, time]}}.':
  'SELECT が読むフォルダごとの、上記の設定 (`columns` を除く)。例: {app: {header: [id, time]}}'
Databases to read inputs from, by name. The URL of `shop` is in SERPMART_SOURCE_SHOP_URL.:
  入力を読み込むデータベースを、名前を付けて並べます。`shop` の URL は SERPMART_SOURCE_SHOP_URL に設定します。
Which of your event names are of which kind, in any letter case.:
  自社のイベント名と種類の対応。大文字と小文字は区別しません。
Opening a shown item.:
  表示されたアイテムを開く操作。
Interest in an item short of a conversion.:
  コンバージョンには至らない、アイテムへの関心。
What search is for.:
  検索の最終的な目的。
Money given back for an order.:
  注文の返金。
Narrowing or reordering the results.:
  検索結果の絞り込みや並べ替え。
Leaving a clicked item, which gives the click its dwell.:
  クリックしたアイテムからの離脱。滞在時間の計算に使います。
What counts as a user, a search, a session and a credited event.:
  ユーザー、検索、セッション、検索経由のイベントの定義。
User, client, session and order ids that stand for none, in any letter case.:
  「なし」を意味するユーザー、クライアント、セッション、注文の ID。大文字と小文字は区別しません。
A user agent that contains one of these, in any letter case, is a bot too.:
  ユーザーエージェントがいずれかを含む場合も、ボットとみなします。大文字と小文字は区別しません。
A user agent that contains one of these is not a bot, whatever else it matches.:
  ユーザーエージェントがいずれかを含む場合は、ほかの条件に一致してもボットとみなしません。
A user with more SERPs than this in a day is a bot on that day.:
  1 日の検索結果ページ数がこれを超えるユーザーは、その日はボットとみなします。
A page that is logged again this soon, with the same id, request and user, counts once.:
  ID、リクエスト、ユーザーが同じページがこの分数以内に再び記録されたら、1 回と数えます。
An order line that is logged again this soon, as by a reloaded receipt, counts once.:
  完了画面の再読み込みなどで、同じ注文明細がこの日数以内に再び記録されたら、1 回と数えます。
A query edited this soon, with nothing done on its results, was still being typed. 0 turns the rule off.:
  結果への操作がないまま、この秒数以内に編集されたクエリは入力途中とみなします。0 で無効になります。
Compare katakana in queries as hiragana.:
  クエリのカタカナをひらがなと同一視します。
How long after a first page a later page still belongs to it.:
  最初のページから何分後までの 2 ページ目以降を、同じ検索とみなすか。
The idle time that ends a session, where none is logged.:
  セッションの記録がない場合に、セッションを区切る無操作の分数。
How long after a SERP an event can be credited to it.:
  検索結果ページから何時間後までのイベントを、その検索経由とみなすか。
How long before the SERP that it names an event can be stamped.:
  イベントの時刻が、対応する検索結果ページより何分前までなら許容するか。
The dwell from which a click is satisfied, and under which a return makes it a short click.:
  満足クリックとみなす滞在秒数。これより早く戻るとショートクリックです。
Surfaces that load later pages unasked, so that a later page isn't an act of the user.:
  次のページを自動で読み込む表示面 (surface)。ページングをユーザーの操作と数えません。
Surfaces where nobody types, so that no page is left out as typing. A page with a seed_item_id needs no entry.:
  文字入力のない表示面。入力途中としての除外をしません。seed_item_id のあるページは指定不要です。
Surfaces whose results are suggested queries, and not items.:
  アイテムではなく、クエリの候補 (サジェスト) を返す表示面。
How long after an order a refund still restates the order's day.:
  注文から何日後までの返金を、注文日の数値に反映するか。
The currency to report revenue in, such as JPY. Needed only if the logs name several.:
  '売上を集計する通貨。ログに複数の通貨がある場合だけ必要です。例: JPY'
'What one unit of each other currency is worth in `currency`, such as {USD: 150}.':
  'ほかの通貨 1 単位を `currency` に換算した額。例: {USD: 150}'
The values of k in the click ranking metrics.:
  クリックによるランキング指標の k の値。
'Your own metrics, such as {deep_rate: {numerator: pagings > 0}}.':
  '独自の指標。例: {deep_rate: {numerator: pagings > 0}}'
When a day is blocked or warned about.:
  その日の公開を止める、または警告する条件。
The click checks skip a day with fewer actual or expected clicks. They allow for chance at any value.:
  実際または期待されるクリック数がこれ未満の日は、クリックの検査を省きます。どの値でも偶然のばらつきは考慮します。
A day with under this share of the clicks, actions, conversions or impressions that earlier days predict is blocked, unless that could be chance. 0 turns the check off.:
  クリック、アクション、コンバージョン、インプレッションが、過去からの予測のこの割合を下回る日は公開しません。偶然の範囲なら公開します。0 で無効になります。
A day on which more than this share of the clicks match no search is blocked. 1 turns the check off.:
  どの検索にも対応しないクリックがこの割合を超える日は公開しません。1 で無効になります。
Returning users.:
  再訪ユーザー。
The values of n_days in mart_retention_daily. Each night reads as many days of users as the largest.:
  mart_retention_daily の n_days の値。毎晩、最大値と同じ日数分のユーザーを読みます。
Evaluation against judgments.:
  適合性判定 (正解データ) による評価。
What mart_offline_daily holds, written as for `serpmart evaluate`.:
  mart_offline_daily に入れる指標。書き方は `serpmart evaluate` と同じです。
The lowest grade that is relevant. By default 1, or any grade above 0 where a collection's have fractions.:
  適合とみなす最低のグレード。既定は 1 で、グレードに小数があるコレクションでは 0 より大きい値すべてです。
'What a missing grade means for alerts, by collection, such as {default: unknown}. Otherwise it is inferred.':
  'アラートでの未判定の扱いを、コレクションごとに指定します。指定がなければ推定します。例: {default: unknown}'
A live ranker is scored on a fixed sample of at most this many searches for each judged query and day.:
  本番のランカーは、判定のあるクエリと日ごとに、最大この件数の固定サンプルで評価します。
Values of `sort`, in any letter case, that leave the order to the ranker, as having none does.:
  並び順をランカーに任せる `sort` の値。指定なしと同じ扱いです。大文字と小文字は区別しません。
Click judgments are fitted on this many of the latest published days.:
  クリックからの判定は、直近の公開済みのこの日数分から推定します。
A day adds its commonest queries to the click judgments, this many for each surface. 0 turns them off.:
  クリックからの判定に毎日加える、表示面ごとの上位クエリの数。0 で無効になります。
Exposure and targets.:
  露出とターゲット。
The catalogue's columns to compare exposure by, such as [category, brand].:
  '露出の比較に使うカタログの列。例: [category, brand]'
'What you want searches to lead to, such as {sale: {categories: [outlet], items: [A1, B2]}}.':
  '検索から誘導したい対象。例: {sale: {categories: [outlet], items: [A1, B2]}}'
mart_query_item_daily has this many of each day and surface's commonest queries. Others are read from facts.:
  mart_query_item_daily に入れる、日と表示面ごとの上位クエリの数。ほかのクエリはファクトから読みます。
It takes no more queries once they have shown this many different lists. Each 100,000 cost about 0.5 s.:
  異なる結果リストがこの数に達したら、それ以上クエリを加えません。10 万件ごとに約 0.5 秒かかります。
A/B tests and interleaving.:
  A/B テストとインターリービング。
How every experiment found in the logs is read.:
  ログにあるすべての実験に共通の設定。
The variant, or interleaving team, that the others are compared with, in any letter case.:
  比較の基準にするバリアント、またはインターリービングのチーム。大文字と小文字は区別しません。
'The intended split, such as {control: 90, new: 10}, in any letter case. Without one, the arms should be equal.':
  '意図した割り当て比率。指定がなければ均等とみなします。大文字と小文字は区別しません。例: {control: 90, new: 10}'
The first day that counts; else the first on which the experiment is logged, or logged after 28 days without.:
  集計の初日。指定がなければ、実験が最初に記録された日か、28 日間の空白の後に再び記録された日です。
The last day that counts; else the 90th.:
  集計の最終日。指定がなければ 90 日目です。
The metric that decides.:
  判断に使う主要指標。
Metrics that must not get worse, such as [cvr, mean_latency_ms]. error_rate is always one.:
  '悪化してはならないガードレール指標。error_rate は常に含まれます。例: [cvr, mean_latency_ms]'
Whether revenue is a guardrail too, where it is logged.:
  売上が記録されている場合に、売上もガードレールにするか。
The segments to check and split the test by; else all. Leave out any that the variant itself changes.:
  偏りの検査と内訳に使うセグメント。指定がなければすべてです。バリアント自体が値を変えるものは除いてください。
The smallest relative lift worth finding. A test that rules it out is told to stop. 0.05 is 5%.:
  検出する価値のある最小の相対リフト。これに届かないと分かったテストには中止を勧めます。0.05 は 5% です。
The accepted chance of a false verdict.:
  誤った判定を許容する確率 (有意水準)。
Always-valid intervals are tightest near this many users, and valid at any number. Set it before the start.:
  常時有効な信頼区間は、このユーザー数の付近で最も狭くなります。どの人数でも有効です。開始前に決めてください。
How many days before the start are used to adjust for each user's usual behaviour. 0 turns CUPED off.:
  各ユーザーの普段の行動の補正 (CUPED) に使う、開始前の日数。0 で無効になります。
'What differs for one experiment, such as {new_ranker: {control: bm25, primary_metric: cvr}}.':
  '実験ごとに異なる設定。例: {new_ranker: {control: bm25, primary_metric: cvr}}'
'Policies to estimate from logged propensities: SQL for the chance of showing the item, as {uniform: 1 / 34}.':
  '記録された傾向スコアから評価する方策。アイテムを表示する確率を SQL で書きます。例: {uniform: 1 / 34}'
What raises an alert, and who is notified.:
  アラートの条件と通知先。
The metrics to watch in place of the headline ones, such as [searches, ctr, cvr]. Your own can be among them.:
  '主要な指標の代わりに監視する指標。独自の指標も使えます。例: [searches, ctr, cvr]'
The share of ordinary days that may have an alert by chance. Raise it to hear of smaller changes.:
  平常の日に偶然アラートが出てもよい割合。上げると、より小さな変化も通知されます。
A change of less than this share of the expected value is no alert, even if it is certain.:
  期待値に対してこの割合未満の変化は、確実でもアラートにしません。
'Sales and holidays, such as [2026-11-27, {first: 2026-12-29, last: 2027-01-03, name: New Year}].':
  'セールや祝日。例: [2026-11-27, {first: 2026-12-29, last: 2027-01-03, name: 年末年始}]'
Notify the webhook, if SERPMART_WEBHOOK_URL is set. false sends nothing for this workspace.:
  SERPMART_WEBHOOK_URL があれば Webhook に通知します。false なら、このワークスペースからは何も送りません。
Queries whose results you changed on purpose. They are not listed as broken.:
  意図して結果を変えたクエリ。不具合のあるクエリの一覧に載せません。
'The language of the messages sent to the webhook in SERPMART_WEBHOOK_URL: en or ja.':
  SERPMART_WEBHOOK_URL の Webhook に送るメッセージの言語。en または ja。
The morning report.:
  朝のレポート。
en or ja.:
  言語。en または ja。
The name at the top of the page, such as your shop's.:
  ショップ名など、ページの先頭に出す名前。
The surface shown in detail. By default `search`, else the busiest. Alerts cover every surface.:
  詳しく示す表示面。既定は `search` で、なければ最も利用の多い面です。アラートはすべての面が対象です。
A sign to put before amounts of money, such as ¥.:
  '金額の前に付ける記号。例: ¥'
How many days the trends go back.:
  推移をさかのぼる日数。
With week or month here, each run also writes the report of the last whole one.:
  week や month を入れると、実行のたびに直近の完了した週や月のレポートも書きます。
Where tables go.:
  テーブルの出力先。
How long replaced files stay, for connections that were opened before they were replaced.:
  置き換え前に開かれた接続のために、古いファイルを残す時間。
A copy of the marts in PostgreSQL, for BI tools.:
  BI ツール向けの、PostgreSQL へのマートの複製。
Whether to mirror. By default, whenever SERPMART_POSTGRES_URL or the Airflow connection gives a server.:
  複製するかどうか。既定では、SERPMART_POSTGRES_URL か Airflow の接続にサーバーがあれば複製します。
The Airflow connection that the DAGs take the server and password from.:
  DAG がサーバーとパスワードを取得する Airflow の接続。
The schema that holds the marts. Give each workspace its own.:
  マートを置くスキーマ。ワークスペースごとに分けてください。
The role that may read the marts and nothing else. It logs in with SERPMART_POSTGRES_READER_PASSWORD.:
  マートの読み取りだけができるロール。SERPMART_POSTGRES_READER_PASSWORD でログインします。
Other warehouses to copy the marts to, by name. The URL of `bi` is in SERPMART_DESTINATION_BI_URL.:
  マートの複製先となるほかのデータウェアハウス。`bi` の URL は SERPMART_DESTINATION_BI_URL に設定します。
The nightly run.:
  夜間の実行。
When the nightly run evaluates the day before, on the workspace's clock. In quotes, such as "05:30".:
  前日分を処理する時刻 (ワークスペースのタイムゾーン)。"05:30" のように引用符で囲みます。
How long after that time the nightly run waits for the day's logs. Unset, 23, or 6 after a week without logs.:
  その時刻から、ログの到着を何時間待つか。未設定なら 23 時間で、1 週間ログがなければ 6 時間です。
How long rows about users are kept.:
  ユーザーに関する行の保持期間。
How many days of raw rows and facts to keep, up to the latest published day. By default, all. The marts of earlier days stay, but those days can never be built again.:
  生ログとファクトを、最新の公開日から何日分残すか。既定ではすべて残します。それより前の日のマートは残りますが、二度と再計算できません。
Whether e-mail addresses, phone numbers and card numbers in queries become [email], [phone] and [card].:
  クエリ中のメールアドレス、電話番号、カード番号を [email]、[phone]、[card] に置き換えるか。
'What runs the SQL: duckdb or spark.':
  SQL を実行するエンジン。duckdb または spark。
What a run may use.:
  1 回の実行で使える資源。
DuckDB's memory, such as 4GB; beyond it, work spills to disk. By default it follows the size of the logs. It is also the Spark driver's, where the default is a quarter of the machine's.:
  'DuckDB のメモリ。超えた分はディスクに退避します。既定ではログの量に応じて決まります。Spark ドライバーのメモリも兼ね、その既定はマシンの 4 分の 1 です。例: 4GB'
DuckDB's threads. By default, one for each core.:
  DuckDB のスレッド数。既定はコア数と同じです。
A range of days is built in chunks of about this many searches, and never less than a day.:
  複数の日は、およそこの検索数ごとに分けて処理します。1 日より細かくは分けません。
The Spark cluster.:
  Spark クラスター。
'For `engine: spark`: the cluster''s address, such as spark://master:7077. By default, this machine''s cores.':
  '`engine: spark` で使うクラスターのアドレス。既定ではこのマシンのコアを使います。例: spark://master:7077'
'Further Spark properties, such as {spark.executor.memory: 16g}.':
  'そのほかの Spark プロパティ。例: {spark.executor.memory: 16g}'
