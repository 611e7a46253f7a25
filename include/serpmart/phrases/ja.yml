# All phrases in Japanese, starting with the report's. en.yml has the same keys.
page:
  title: 検索レポート
  footer: "日付の区切りは {timezone} 時間です。serpmart で作成しました。"
  against: "比較対象：{period}"
  named: "{name}：{value}"
  not_by_segment: 順位別のクリック、優先して直すクエリ、実験、オフライン評価、アイテムの露出、システムは、セグメント別には集計していません。セグメントを指定しないレポートをご覧ください。
tile:
  bad: 悪化
  good: 改善
  unusual: 範囲外
  before: "{value} から"
  per_day: 1日平均で
change:
  title: 変化と要因
  was: "{name}は{value}でした（{period}は{before}、{change}）。"
date:
  months: 1 2 3 4 5 6 7 8 9 10 11 12
  weekdays: 月 火 水 木 金 土 日
  long: "{year}年{month}月{day}日（{weekday}）"
  short: "{month}月{day}日（{weekday}）"
  axis: "{month}月{day}日"
  month: "{year}年{month}月"
  range: "{first}〜{last}"
unit:
  seconds: 秒
  milliseconds: ms
  points: "{number} pt"
  large: "1e4:万 1e8:億"
common:
  quote: "「{text}」"
  comma: 、
  space: ""
  range: "{low} 〜 {high}"
  missing: "{inputs}を追加すると、表示できる指標が増えます。"
  rest: "残りは {table} で確認できます。"
  no_value: （未設定）
  no_query: （クエリなし）
  metric: 指標
  query: クエリ
  surface: 掲載面
  users: ユーザー数
  interval: 95%信頼区間
need:
  click events: クリックのログ（inbox/events）
  click events with positions: クリックのログ（inbox/events）
  conversion events: 購入のログ（inbox/events）
  query: クエリ（検索ログの query）
  query and user_id: クエリとユーザーID（検索ログの query と user_id）
  dwell_ms: クリック後の滞在時間（dwell_ms）
  item_ids or impressions: 表示したアイテム（検索ログの item_ids または inbox/impressions）
  total_hits or item_ids: ヒット件数（検索ログの total_hits または item_ids）
  latency_ms: 応答時間（検索ログの latency_ms）
  judgments: 適合性の判定データ（inbox/judgments）
  items: カタログ（inbox/items）
  blocklist: NGリスト（inbox/blocklist）
  revenue: 購入金額（イベントの revenue）
  indexed_at: インデックス登録時刻（カタログの indexed_at）
verdict:
  blocked: データに問題があり、判定できません
  older_figures: "以下は{day}の数値です（検査を通過した直近の日）"
  no_searches: 検索のログがありません
  stale: データが更新されていません
  doubtful: アラートはありませんが、データに警告があります
  worse: 普段より悪化しています
  better: 普段より好調です
  attention: 確認が必要です
  tracking: 計測に異変があります
  mix: 検索の構成が変わりました
  traffic: 検索数が普段と異なります
  normal: 普段どおりです
  normal_why: "判定できた{n}指標は、すべて平常の範囲内です。"
  normal_why_one: 判定できた指標は1つで、平常の範囲内です。
  special: "{name}のため判定対象外です"
  special_why: セールや休日は、通常の日とは比較しません。
  partial: ログが途中までしかありません
  partial_why: 残りのログが届きしだい判定します。
  early: まだ判定できません
  early_why: 判定には、比較のために1週間ほどのログが必要です。
  alert_days: "{total}日のうち{n}日でアラートがありました"
  better_days: "{total}日のうち{n}日は普段より好調でした"
  no_alerts: "{n}日間、アラートはありませんでした"
  no_alerts_one: 対象の1日にアラートはありませんでした
  no_alerts_in_part: "判定できた{n}日間にアラートはありませんでした"
  no_alerts_in_part_one: 判定できた1日にアラートはありませんでした
  not_judged: この期間には判定できた日がありません
  missing: "{total}日のうち{n}日分のデータがありません：{days}。"
  missing_before: "比較対象の{total}日のうち{n}日分のデータがありません：{days}。"
  nothing_before: "比較対象の{period}にはデータがありません。"
  until_today: 最終日は途中までの集計です。
  open_period: 最終日には後から購入が加算されるため、コンバージョンと売上は速報値です。
  fell: "{name}が{value}に低下しました（平常は{usual}）。"
  rose: "{name}が{value}に上昇しました（平常は{usual}）。"
  earlier: "{day}の確定値：{text}"
  more: "同様のアラートがほかに{n}件あります。"
  more_one: 同様のアラートがほかに1件あります。
  today: 当日の途中までの集計です。
  open: コンバージョンと売上は、後から購入が加算されるため、確定してから判定します。
  warnings: "データに{n}件の警告があります（「データ品質」を参照）。"
  warnings_one: データに1件の警告があります（「データ品質」を参照）。
  provisional: 速報値
  against_usual: 平常比
  against: "{day}比"
cause:
  rate: "主な要因は{what}です（{before} → {after}）。"
  traffic: "主な要因は{what}の検索数です（{before} → {after}）。"
  zero_hits: "主な要因は{what}のゼロ件ヒットです（{before} → {after}）。"
  tracking: "主な要因は{what}のクリック計測です（1検索あたりのクリック数 {before} → {after}）。"
  latency: "主な要因は{what}の応答時間です（{before} → {after}）。"
  mix: "主な要因は{what}の構成比の変化です（{before} → {after}）。"
  scattered_mix: 主な要因は、検索される内容の変化です。
  everywhere: 特定の箇所ではなく、全体で変化しています。
alerts:
  title: アラートと要因
  failed: "直近の実行に失敗しました：{text}"
  held: "{day}の公開を保留しています：{text}"
  dated: "{day}：{text}"
  causes: "{day}と比べた要因"
  no_cause: 目立ったクエリやセグメントはありません。
  companions: 同時に起きた変化
  items: "対象のアイテム：{items}"
  rare: 低頻度のクエリ
  rest: "その他 {n}件"
  rest_one: その他 1件
  effect: 寄与
trends:
  title: 推移
  band_key: 帯は平常の範囲、✕は悪化または範囲外の日、◆は改善した日です。
  open_key: 白抜きの点は速報値で、後から購入が加算されることがあります。
  one_day: ログが2日分たまると、推移を表示します。
  own: カスタム指標
  surfaces: 掲載面別
  segments: セグメント別
  segment: セグメント
  unknown_key: 「–」は、ログから求められない不明な値です。
  all_metrics: すべての指標
  against: "各比率の下の数値は、{period}との差です。"
  change: 増減
  period_key: 灰色の範囲が対象期間で、見出しの横の数値は期間全体の値です。
  users_key: ユーザー数・セッション数・注文数は日をまたいで合計できないため、1日、またはセグメントを指定しない週・月の場合にのみ表示します。
segment:
  ranker: ランカー
  sort: 並び順
  query_band: クエリの頻度
  category: カテゴリ
  brand: ブランド
  seller: 販売者
  device: デバイス
  query: クエリ
  top_category: 表示カテゴリ
query_band_value:
  head: ヘッド
  torso: トルソー
  tail: テール
funnel:
  title: ファネル
  stage: 段階
  searched: 検索
  found: ヒットあり
  clicked: クリック
  carted: カート追加
  converted: コンバージョン
  share: 到達率
  key: "灰色の目盛りは{period}の到達率、pt はそれとの差です。"
  returning: ユーザーの再訪
  cohort: 検索した日
  days_ago: "{n}日前"
  days_ago_one: 前日
  returning_key: その日に検索したユーザーのうち、当日も検索した人の割合です。
  returning_period_key: ある日に検索したユーザーのうち、その日数の後にも検索した人の割合を、期間全体で集計しています。
positions:
  title: 表示順位
  tick: "{n}位"
  position: "{n}位"
  unknown: クリックされたアイテムが表示したリストに見つからないため、この日の順位別・アイテム別のクリックは不明です（「データ品質」を参照）。
  curve: 順位別のクリック率
  curve_key: クリックされた表示数 ÷ 表示数です。
  examination: どの順位まで見られているか
  examination_key: "1位を100%としたときの見られやすさと95%信頼区間です。{first} 以降のクリックから推定しています。"
  ranking: クリックから見たランキング品質
  cutoff: 範囲
  top: "上位{n}件"
work_list:
  title: 優先して直すクエリ
  empty: 今すぐ直すべきクエリは見つかりませんでした。
  rewrite: "「{query}」で再検索されています"
  lead: 改善のヒント
  searches: "検索数（{n}日間）"
  searches_one: 検索数（当日）
  corrections: よくある入力し直し
  typed: 最初のクエリ
  retyped: 入力し直したクエリ
  times: 回数
  then_clicked: うちクリックあり
  corrections_key: "集計期間は{first}〜{last}です。同義語の候補として serpmart synonyms で書き出せます。"
  daily_click_gain: クリック増／日
  daily_revenue_gain: 売上増／日
  promote: "{item} を上位に"
  rewritten: "{typed}回中{clicked}回でクリック"
  key: "集計期間は {first}〜{last}です。クリック増と売上増は、改善した場合の見込みです。"
  more: 続きを見る
experiments:
  title: 実験
  none: この1週間に実施された実験はありません。検索ログに experiment と variant（インターリービングでは teams）を記録すると、ここに結果を表示します。
  versus: "{experiment}：{variant} と {control} の比較"
  alone: "{experiment}：{variant}"
  teams: "{variant} 対 {control}"
  per_user: "1人あたり{name}"
  interval: 信頼区間（逐次検定）
  users: "期間は {first}〜{last}、この群のユーザーは{n}人です。"
  units: "期間は {first}〜{last}、この群の標本（ユーザーまたは匿名の検索）は{n}件です。"
  adjusted: "{lift}（補正後）"
  adjusted_key: 補正後のリフトは、同じユーザーの実験前の行動を考慮した値（CUPED）のため、横の2つの値から計算した比とは一致しません。
  by_segment: "{title}（セグメント別の{name}）"
  segment: セグメント
  segment_users: "{control}人 / {variant}人"
  alike: "{segments}による効果の違いは見つかっていません。"
  segment_key: ユーザーは実験中の最初の検索のセグメントに属します。区間と検定はセグメントの数で補正しています。
  key: この区間は毎日確認しても有効です。灰色の線（ゼロ）をまたぐ間は、差があるとはいえません。
  interleaving: インターリービング
  experiment: 実験
  verdict: 判定
  score: 勝ち / 負け / 引き分け
  preference: 選好度
  interleaving_key: 選好度は（勝ち − 負け）÷（勝ち + 負け + 引き分け）です。
  policies: オフ方策評価
  policy: 方策
  logged: 実績
  estimate: 推定値
  policies_key: 直近28日間の傾向スコアから推定したインプレッションクリック率です（自己正規化IPS）。
role:
  primary: 主要指標
  guardrail: ガードレール
outcome:
  better: 改善
  worse: 悪化
  higher: 上昇
  lower: 低下
  inconclusive: 有意差なし
  guardrail_breached: ガードレール違反
  too_little_data: データ不足
  no_control: 対照群なし
  sample_ratio_mismatch: 割付比に異常
  undeclared_split: 割付比が未設定
  unfair_teams: チームに偏り
decision:
  ship: 採用
  dont_ship: 不採用
  keep_running: 継続
  keep_running_for: "継続（少なくともあと{n:,}日）"
  keep_running_for_one: 継続（少なくともあと1日）
  stop: 打ち切り
  no_decision: 判断保留
  line: "{action}：{reason}"
  result: "{name} {lift}、区間 {low}〜{high}"
  result_without_interval: "{name} {lift}"
  result_without_lift: "{name}"
  risk: "{name}が最大{harm}悪化している可能性は残ります。"
  unchecked: "{name}はデータ不足のため確認できていません。"
  no_guardrails: インターリービングでは売上への影響は確認できません。
  differs: "効果は{segments}によって異なります。"
  ended: この実験は終了しています。
  ends_sooner: "あと{n}日で終了する設定のため、終了日を延ばすかユーザーを増やしてください。"
  ends_sooner_one: あと1日で終了する設定のため、終了日を延ばすかユーザーを増やしてください。
decision_reason:
  better: "改善しています（{result}）。"
  worse: "悪化しています（{result}）。"
  guardrail_breached: "ガードレール違反があります（{result}）。"
  guardrail_in_doubt: "主要指標は改善していますが、ガードレールが悪化している疑いがあります（{result}）。"
  more_failures: 対照群よりエラーが多く発生しています。
  no_useful_effect: "{effect}以上の改善は見込めません（{result}）。"
  ended: 明確な差が出ないまま実験は終了しました。
  inconclusive: "まだ明確な差はありません（{result}）。"
  too_little_data: まだデータが足りません。
  no_direction: "主要指標は変化しましたが、良し悪しの向きが決まっていない指標です（{result}）。"
  not_logged: 主要指標がログにありません。
  no_control: 対照群が見つかりません。serpmart.yml で対照群の名前を指定してください。
  sample_ratio_mismatch: 各群の人数が割付比と合いません。割り付けとログを確認してください。
  undeclared_split: 各群の人数が大きく異なります。意図したものであれば、serpmart.yml に割付比を設定してください。
  uneven_exclusion: 複数の群に現れたユーザーが多すぎます。
  unbalanced_segment: "群によって{segment}の構成が異なります。割り付けとログを確認してください。"
  unfair_teams: チームの表示に偏りがあります。リストの組み方とログを確認してください。
caveat:
  unbalanced_segment: 施策そのものがセグメントの値を変える場合は、serpmart.yml の実験計画の segments からそのセグメントを外してください。
  stray_variants: "次の群は人数がごくわずかで計画にもないため、除外しています：{names}。"
  more_failures: この群は対照群よりエラーが多く発生しています。ほかの指標はエラーになったリクエストを含まないため、実際より良く見えることがあります。
  not_logged: 主要指標をログから計算できません。必要な項目を記録するか、serpmart.yml で別の指標を指定してください。
  uneven_exclusion: 複数の群に現れたユーザーを除外した結果、小さい群の人数が割付比を下回ったため、判定を保留しています。端末が違っても同じ user_id には同じ群を割り付けるか、均等に割り付けてください。
  missing_days: 公開を保留した日とログのない日は集計に含みません。
  limit_reached: 上限の90日に達したため、以降のログは集計していません。続けるには serpmart.yml の end に終了日を指定してください。
offline:
  title: オフライン評価
  judgments: 判定データによる評価
  collection: "判定データ {name} による評価"
  system: システム
  live: "本番 {day}"
  run: "ラン {day}"
  queries: "{n}クエリ"
  queries_one: 1クエリ
  key: 本番のランカーは判定済みクエリのうち実際に検索されたもので、ラン（提出された検索結果）はすべての判定済みクエリで評価しています。
  predictions: 予測誤差
  model: モデル
merchandising:
  title: アイテムの露出
  blocked: 表示されたNGアイテム
  act: 要対応
  item: アイテム
  first_query: 最初に表示されたクエリ
  top_position: 最高順位
  clicks: クリック数
  shown: 表示回数
  uncounted: "ほか集計対象外 {n}"
  unknown: リストにアイテムIDがないため、この日に表示されたアイテムは、NGアイテムも含めて不明です（「データ品質」を参照）。
  lorenz: ローレンツ曲線
  lorenz_of: "ローレンツ曲線：{day}"
  least_seen: "下位{share}のアイテム"
  top_impressions: "表示の{share}が上位10%のアイテムに集中しています。"
  top_views: "クリックでは{share}です。"
  lorenz_key: 対角線は偏りがない状態です。
  attribute: "{name}別の露出"
  attribute_key: 棒はインプレッションの構成比、灰色の目盛りはカタログの構成比です。
  targets: ターゲットへの誘導
  target: ターゲット
system:
  title: システム
  latency: 応答時間（全掲載面）
  hour: "{n}時"
  hourly_latency_p95_ms: 時間帯別の応答時間（p95）
  hourly_requests: 時間帯別のリクエスト数
  period_latency_p95_ms: 各時間帯について、期間中で最も高かった日の値です。
  period_requests: 期間中の合計です。
quality:
  title: データ品質
  passed: "{n}項目の検査をすべて通過しました。"
  passed_in_part: "取り込めたファイルでは、{n}項目の検査で問題はありませんでした。取り込めなかったファイルは未検査です。"
  failed: "{total}項目の検査のうち、{n}項目で問題が見つかりました"
  finding: 内容
  effect: 影響
  block: 公開を保留
  warn: 警告
  rows: 取り込んだ行の内訳
  input: 入力
  read: 読み込み
  kept: 採用
  duplicate: 重複
  rejected: 除外
  unreadable: 読めないセル
  unattributed: 紐付けなし
  rows_key: 読み込み = 採用 + 重複 + 除外です。「紐付けなし」は、採用したうち、どの検索にも紐付かなかったイベントです。読めないセルがある行は、そのセルを不明として採用します。
  uncounted: 採用したうち、検索に数えなかったもの
  reason: 理由
  pages: 結果ページ数
  pages_bot: ボットによる検索
  pages_typing: 入力途中の検索
  pages_failed: 失敗したリクエスト
  unknown_events: どの指標にも使われていないイベント名
  event_name: イベント名
  events: 件数
  unknown_events_key: 集計に含めるには、serpmart.yml の events に名前を追加してください。
  blocked_days: 公開を保留している過去の日
  day: 日付
# The explorer.
web:
  title: 検索エクスプローラー
  pages: ページ
  skip: 本文へ移動
  other_language: English
  permalink: この表示へのリンク
  period: 期間
  against: 比較対象
  surface: 掲載面
  segment: セグメント
  not_used: 適用なし
  earlier: 前の期間
  later: 次の期間
  from: 開始日
  to: 終了日
  apply: 適用
  automatic: 自動
  usual: 通常の範囲
  all_searches: すべての検索
  latest_day: 最新の日
  latest_week: 最新の週
  week_before: その前の週
  latest_month: 最新の月
  month_before: その前の月
  last_days: "直近{n}日間"
  days_before: "直前の{n}日間"
  days_before_one: 前日
  four_weeks_before: 4週間前
  year_before: 52週間前
  ascending: 昇順
  descending: 降順
  previous_rows: ‹ 前へ
  next_rows: 次へ ›
  no_rows: この期間に該当するものはありません。
  was: "{value} から"
  was_per_day: 1日平均で
  earlier_value: "比較期間の{name}"
  per_day: "公開済みの日数がこの期間は{n}日、比較期間は{before}日のため、合計の増減は1日平均で比べています。"
  nothing_to_compare: "{period}には公開済みの検索がないため、比較できません。"
  no_days: "{period}には公開済みの検索がありません。"
  no_segments: "このページの数値は、すべての検索が対象です。セグメント別には集計していないため、「{segment}」は適用されていません。"
  list_has_no_segments: この一覧はセグメント別には集計していません。「すべての検索」を選ぶと表示されます。
  expired: "クエリをセグメント別に見るには明細が必要ですが、保存されているのは{day}以降の分です。それ以降の期間か、「すべての検索」を選んでください。"
  wrong_settings: "修正するまで実行できません。このページは、最後に読み込めた設定で表示しています。\n{text}"
  no_page: ページが見つかりません
  not_ready: まだ表示できるものがありません
  bad_address: この条件では表示できません
  forbidden: エクスプローラーを開くには、DAG serpmart_daily の閲覧権限が必要です
  start_again: 概要へ
  new_tables: "このページに必要なテーブルがまだ公開されていません。serpmart run を実行してください。"
  unreadable: "保存されたファイルを読み取れません。serpmart verify を実行してください。"
  no_table: このページにその表はありません。
  bad_start: アドレスの start には行番号を指定してください。
  bad_character: アドレスに NUL 文字が含まれています。
  unknown_surface: "掲載面{name}の検索はありません。"
  unknown_segment: "セグメントは device=mobile のように「名前=値」で指定してください。使える名前は {names} です。"
  causes: このセグメントでの変化の要因を表示
  find_query: クエリを探す
  find_item: 商品名や ID で探す
  find_value: 名前で探す
  searches_change: 検索数の増減率
  ctr_change: クリック率の増減
  search_gain: 検索数の増減
  click_gain: クリックされた検索の増減
  new: 新規
  since: 発生日
  named_items: 要因のアイテム
  daily_click_loss: 1日あたりのクリック損失
  none_broken: 期間の最終日の時点で、悪化したままのクエリはありません。
  typed_next: 次に入力されたクエリ
  synonyms: 同義語ファイル
  not_searched: "{period}には、このクエリの検索はありません。"
  changes: 検索結果の変化
  clicks_changed: "100検索あたりのクリック数は、{before}から{after}になりました。"
  none_named: 検索結果の変化による、偶然を超える差は見つかりません。
  no_lists: どちらかの期間でこのクエリの検索結果が分からないため、比較できません。
  only_some_days: "{period}の検索結果は、そのうち{n}日分のものです。ほかの日は明細が残っていないか、一度に読むには多すぎます。"
  same_list: 登場・消失したアイテムも、順位が動いたアイテムもありません。
  change: 変化
  shown_per_100: 表示／100検索
  clicks_per_100: クリック／100検索
  effects: 各アイテムのクリックへの影響
  effects_key: "影響は、ヒットのあった100検索あたりのクリック数の増減のうち、順位の変化だけでは説明できない分です。その他の影響は合計 {rest} です。"
  results: 主な検索結果
  results_key: 検索の2割以上で表示されたアイテムを、順位の順に先に並べています。商品名と価格は最新のものです。
  no_results: この期間、このクエリの検索結果は記録されていません。
  picture: 画像
  open: 開く
  price: 価格
  typed: 前後に入力されたクエリ
  typed_before: このクエリの前
  typed_after: このクエリの後
  none_before: 直前に入力された別のクエリはありません。
  none_after: 直後に入力された別のクエリはありません。
  times: 回数
  then_clicked: 再検索後のクリック率
  status: 状態
  all_shown: 一度も表示されなかったアイテムに、該当するものはありません。
  values_key: 各アイテムは、最新のカタログでの値で集計しています。
  item_queries_key: 各日の上位10,000クエリと、それぞれで表示の多い50アイテムから集計しています。
  not_shown: "{period}には表示されていません。"
  parent: 親アイテム
  blocked_for: NGの理由
  removed_on: 削除日
  item_page: 商品ページ
  log_title: ログから数値まで
  days_left_out: "{days}は以前のバージョンで作成されたため、含まれていません。追加するには {command} を実行してください。"
  log_key: ほかのダッシュボードと数値が違う理由を確認できます。
  flow_searches: リクエストのログから検索数まで
  flow_clicks: イベントのログからクリック数まで
  step: 段階
  rows: 行数
  of_delivered: 届いた行に対する割合
  remaining: 残り
  definitions: ほかの定義でのクリック率
  definition: 定義
  numerator: 分子
  denominator: 分母
  definitions_key: いずれも同じログから、期間の合計どうしの比として求めています。
  collection: 判定データ
  baseline: 基準
  candidate: 候補
  two_systems: 比較には2つのシステムが必要です。別のラン（inbox/runs）を追加するか、検索ログに ranker を記録してください。
  no_shared_queries: この2つのシステムに共通の評価クエリはありません。
  results_for: "{query}の検索結果"
  worst_first: クエリ別（悪化の大きい順）
  online_and_offline: 同じランカーのオンラインとオフライン
  rankers: ランカー
  online: オンラインの変化
  offline: オフラインの差
  difference: 差
  judged: "判定済み {share}"
  queries: クエリ数
  wins: 上回った数
  losses: 下回った数
  reversible: 未判定のアイテム次第で逆転の可能性あり
  reversible_key: 未判定のアイテムを判定すると差が逆転する可能性があるため、どちらが良いとは言えません。serpmart judge で判定できます。
  summary_key: 両方で評価されたクエリの平均で、区間は対応のある t 区間です。未判定のアイテムは不適合として扱うため、判定済みの割合が低いシステムは、実際にはスコアより良い可能性があります。
  unjudged: 未判定
  grade: 判定
  share: 全体に占める割合
  from_mart: "{table} の合計です。"
  from_mart_all: "{table} の合計です。すべての掲載面を含みます。"
web_page:
  report: 概要
  queries: クエリ
  items: アイテム
  systems: システム
  log: ログと数値
  tables: 集計表
web_list:
  top: 上位
  top_key: 検索数の多いクエリです。
  rising: 増加
  rising_key: 比較期間より検索が増えたクエリです。
  falling: 減少
  falling_key: 比較期間より検索が減ったクエリです。
  losing_clicks: クリック率の低下
  losing_clicks_key: クリックされた検索の増減は、クリック率の増減 × この期間の検索数です。クエリを開くと、検索結果の変化を確認できます。
  zero_hit: ゼロ件ヒット
  zero_hit_key: 結果がゼロ件になったことのあるクエリです。
  never_clicked: クリックなし
  never_clicked_key: 結果はあったのに、一度もクリックされなかったクエリです。
  broken: 悪化したまま
  broken_key: 検索結果が変わったときにクリック率が下がり、期間の最終日まで回復していないクエリです。
  corrections: 入力の訂正
  corrections_key: うまくいかなかったクエリの代わりに入力されたクエリです。同義語ファイルは Solr 形式で、Elasticsearch と OpenSearch でも使えます。
  shown: 表示されたアイテム
  never_shown: 表示なし
  never_shown_key: 最新のカタログのうち、期間中に一度も表示されなかったアイテムです。
  queries: 表示されるクエリ
web_unshown:
  live: カタログには掲載されており、表示を妨げる要因は見つかりません。
  blocked: NGリストに登録されています。
  removed: カタログから削除されています。
  out_of_stock: 在庫切れです。
  not_indexed: カタログにはありますが、検索インデックスに登録されていません。
  not_in_catalogue: この ID のアイテムはカタログにありません。
  no_catalogue: 理由を調べるには、カタログ（inbox/items）を追加してください。
  variant: これはバリエーションで、検索結果には親アイテムが表示されます。
web_mart:
  mart_search_daily: 日別
  mart_segment_daily: セグメント別
  mart_position_daily: 順位別
  mart_item_kind_daily: 広告枠・固定枠
  mart_filter_daily: 絞り込み
  mart_seed_daily: レコメンド
  mart_suggestion_daily: サジェスト
  mart_action_daily: アクション別
  mart_blocked_item_daily: NGアイテム
  mart_target_daily: ターゲット別
web_key:
  metric_date: 日付
  segment_name: セグメント
  segment_value: 値
  position: 順位
  item_kind: 種別
  filter_name: 絞り込み条件
  filter_value: 値
  seed_item_id: 起点のアイテム
  surface: 掲載面
  action_type: アクション
  item_id: アイテム
  reason: 理由
  target: ターゲット
# Units after a number in a sentence.
suffix:
  milliseconds: ミリ秒
  seconds: 秒
  per_second: /秒
  points: ポイント
# serpmart explain. The report and the webhook use these sentences too.
dimension:
  query: "クエリ{value}"
  top_category: "カテゴリ{value}を表示するクエリ"
  ranker: "ランカー{value}"
  sort: "並び順{value}"
  query_band: "クエリの頻度帯{value}"
  application: "アプリケーション{value}"
  device: "デバイス{value}"
  category: "カテゴリ{value}"
  country: "国{value}"
group:
  hours: "{hours}台のリクエスト"
  segment: "{dimension}{value}"
  rare: 低頻度のクエリ
  no_query: クエリなしの検索
  all: 検索全体
  new: "新しい{what}"
  withheld: プライバシー保護のため非表示のクエリ
explain:
  period_headline: "{surface}の{metric}は、{against}の{before}に対して{day}は{after}でした（{change}）。"
  uneven: "検索のあった日数は、比較期間の{against}日に対して{days}日です。"
  between_places: ・
  headline: "{surface}の{metric}は、{against}の{before}に対して{day}は{after}でした（{change}）。"
  chance: 誤差の範囲内です。
  per_search: "検索あたりの{metric}"
  within: "{what}"
  everywhere: 検索全体
  stopped: 止まった
  resumed: 再開した
  effect: "影響は{effect}で、変化の{share:.0%}に当たります。"
  replaced: 変化前の値は、置き換わる前の検索のものです。
  queries: "主なクエリは{queries}です。"
  between_queries: ""
  causes: 原因
  no_cause: 誤差を超える要因はありません。
  companions: 同時に起きた変化
  searches: 検索数
  mix: 構成
  traffic: 量
  rate: 率
  more: "（ほか{n:,}件）"
  all: （全体）
evidence:
  zero_hits: "{where}で、ゼロ件ヒット率が{before}から{after}になりました。"
  tracking: "{where}で、計測が{stopped}とみられます。検索あたりのクリック数が{before}から{after}になりました。"
  latency: "{where}で、平均応答時間が{before}から{after}になりました。"
  rate: "{where}で、{metric}が{before}から{after}になりました。"
  mix: "検索の構成が変わりました。{what}の割合が{before}から{after}になりました。"
  traffic: "{where}で、検索数が{before}から{after}になりました。"
  scattered_mix: 検索の構成が変わりました。多くのクエリで検索数が少しずつ増減しています。
companion:
  zero_hits: "ゼロ件ヒット率が{before}から{after}になりました。"
  latency: "応答時間（95パーセンタイル）が{before}から{after}になりました。"
  slow_hours: "{subject}台の応答が遅く、中央値が{before}から{after}になりました。"
  errors: "エラー率が{before}から{after}になりました。"
  index_lag: "インデックス反映遅延（95パーセンタイル）が{before}から{after}になりました。"
  ranker_share: "ランカー{subject}の割合が{before}から{after}になりました。"
  tracking: "{subject}に計測の欠落があります。検索あたりのクリック数が{before}から{after}になりました。"
  unmatched: "どの検索にも結び付かないクリックの割合が{before}から{after}になりました。"
results:
  changed: "{what}の検索結果が変わりました（{items}）。"
  between_items: 、
  entered: "{item}が{after}位に登場"
  left: "{item}が{before}位から消失"
  rose: "{item}が{before}位から{after}位に上昇"
  fell: "{item}が{before}位から{after}位に下降"
  broken: "{surface}の{what}のクリック率は、{day}以降、{before}から{after}に下がったままです。"
  zero_hits: "現在は検索の{share}がゼロ件ヒットです。"
  title: "{what}の検索結果"
  change: 変化
  shown: 表示率
  position: 順位
  clicks: 検索あたりクリック数
  effect: 影響
item_change:
  entered: 登場
  left: 消失
  rose: 上昇
  fell: 下降
  same: 変化なし
item_status:
  live: カタログに掲載中
  blocked: NGアイテム
  removed: カタログから削除済み
  out_of_stock: 在庫切れ
  not_indexed: インデックス未登録
  not_in_catalogue: カタログにありません
  no_catalogue: カタログが届いていません
waterfall:
  delivered: 届いた行
  rejected: 読み取れない行
  duplicate: 重複した行
  not_click: クリック以外のイベント
  other_day: 検索した日への振り替え
  failed: 失敗したリクエスト
  bot: ボット
  typing: 入力途中のクエリ
  later_page: 2ページ目以降
  no_search: 検索に結び付かないクリック
  uncounted_page: 集計対象外のページでのクリック
  other_surface: ほかの掲載面
  counted: 集計対象
ctr_definition:
  searches: クリックのあった検索 ÷ 検索（本ツールの定義）
  found_searches: クリックのあった検索 ÷ ヒットのあった検索
  pages: クリックのあったページ ÷ ページ（2ページ目以降を含む）
  requests: クリックのあったリクエスト ÷ 全リクエスト（ボット・失敗・入力途中を含む）
  sessions: クリックのあったセッション ÷ セッション
  clicks_per_search: クリック数 ÷ 検索
  impressions: クリックされたアイテム ÷ 表示されたアイテム
problem:
  zero_hit: ゼロ件ヒット
  no_click: クリックが少ない
  bad_order: 並び順が悪い
# Alerts and other bad news, in the report and the webhook.
alert:
  fell: "{name}が{value}に下がりました。予測は{expected}（{low}〜{high}）でした。"
  rose: "{name}が{value}に上がりました。予測は{expected}（{low}〜{high}）でした。"
  within: "{place}の{name}"
  on_surface: "{place}で、{name}"
  ng_impressions: "{surface}でNGアイテムが{n:,.0f}回表示されました。"
  ng_impressions_one: "{surface}でNGアイテムが1回表示されました。"
  uncounted_ng_impressions: "{surface}のボット向けまたは入力途中のページでNGアイテムが{n:,.0f}回表示されました。"
  uncounted_ng_impressions_one: "{surface}のボット向けまたは入力途中のページでNGアイテムが1回表示されました。"
  live_system: "本番のランカー{name}"
  run_system: "ラン{name}"
  in_collection: "{system}（判定データ{name}）"
  sample_ratio: "実験{subject}の各群の人数が、意図した割合と合いません。割り当てとログを確認してください。"
  offline: "{subject}のオフライン評価{metric}が、{day}の{expected}から{value}に下がりました。"
  unjudged: "未判定のアイテムがあるため、{subject}のオフライン評価{metric}は{value}〜{high}の間で確定しません（{day}は{expected}）。serpmart judgeで判定してください。"
concern:
  missing: "{day}の午後以降のログ（{log}）が inbox に届いていません。"
  stale: "最新のデータは{day}（{today}の{n}日前）のものです。以降のログは、届いていないか未集計です。"
  refused: "inbox/{folder} のファイル{n:,}件を取り込めませんでした。{effect}理由は serpmart status で確認できます。"
  refused_one: "inbox/{folder} のファイル1件を取り込めませんでした。{effect}理由は serpmart status で確認できます。"
  not_counted: その内容は数値に含まれていません。
  not_counted_one: その内容は数値に含まれていません。
  not_blocked: NGアイテムの表示を見落とすおそれがあります。
  guardrail: "実験{experiment}でガードレール違反があります。"
  primary: "実験{experiment}で主要指標が悪化しています。"
  variant: "{name}は、対照群の{control}に対して{variant}は{value}です。"
  no_control: "実験{experiment}は、対照群が見つからないため判定できません。"
  undeclared_split: "実験{experiment}は、割付比が未設定のため判定できません。"
  unfair_teams: "実験{experiment}は、チームの表示に偏りがあるため判定できません。"
failure:
  run: serpmart run がエラーで停止しました。
  fetch: inbox のファイル、またはデータベースの行を取得できませんでした。
  own_models: このワークスペースの dbt モデルまたはテストが失敗しました。詳細は実行のサマリーにあります。
  task: "{dag} のタスク {task} が失敗しました（実行: {run}）。"
webhook:
  query: "serpmart: 悪化したままのクエリがあります"
  failure: "serpmart: 実行に失敗しました"
  stale: "serpmart: データが更新されていません"
  refused: "serpmart: 取り込めないファイルがあります"
  experiment: "serpmart: 確認が必要な実験があります"
  held: "serpmart: {day}の公開を保留しています"
  alerts: "serpmart: {day}のアラート"
  more_in_status: "ほか{n}件は serpmart status で確認できます。"
  more_in_report: "ほか{n}件はレポートにあります。"
# Superset.
dashboard:
  items: アイテム
  most_shown: 表示の多いアイテム
  results: クエリごとの主な検索結果
  title: "{name}: 検索品質"
  days: 期間
  surface: 掲載面
  overview: 概要
  retention: n日後の継続率
  alerts: アラート
  queries: クエリとセグメント
  commonest: 上位のクエリ
  zero_hits: ゼロ件ヒットのクエリ
  work_list: 優先して直すクエリ
  segments: セグメント
  ranking: ランキング
  pages: 広告・サジェスト・絞り込み
  kind_ctr: アイテム種別ごとのクリック率
  kinds: 広告・固定表示・オーガニック
  suggestions: サジェスト
  filters: 絞り込み
  seeds: 起点アイテム別のレコメンド
  click_scores: "クリックnDCGと平均逆順位（上位{k}件）"
  positions: 表示順位別クリック率
  offline: "オフライン評価 {metric}"
  experiments: 実験
  decisions: 実験の結論
  experiment_segments: セグメント別のA/Bテスト
  ab_tests: A/Bテスト
  interleaving: インターリービング
  catalogue: カタログとシステム
  latency: 応答時間（ms）
