"""The words of the simulated shop."""

from typing import NamedTuple


class Product(NamedTuple):
    english: str
    japanese: str
    reading: str
    """What an input method shows before it converts."""


class Category(NamedTuple):
    demand: float
    appeal: float
    """Scales the chance of a click."""
    price: int
    products: list[Product]
    unstocked: tuple[str, str]
    """Something that people ask for and the shop lacks, in English and Japanese."""


def _products(text: str) -> list[Product]:
    return [Product(*entry.split("/")) for entry in text.split(", ")]


CATALOGUE = {
    "fashion": Category(
        20, 1.0, 6000,
        _products("sneakers/スニーカー/すにーかー, coat/コート/こーと, jeans/ジーンズ/じーんず, socks/靴下/くつした, "
                  "backpack/リュック/りゅっく"),
        ("yukata", "浴衣"),
    ),
    "electronics": Category(
        17, 0.95, 14000,
        _products("earphones/イヤホン/いやほん, charger/充電器/じゅうでんき, keyboard/キーボード/きーぼーど, "
                  "monitor/モニター/もにたー, camera/カメラ/かめら"),
        ("drone", "ドローン"),
    ),
    "kitchen": Category(
        15, 1.0, 4000,
        _products("frying pan/フライパン/ふらいぱん, rice cooker/炊飯器/すいはんき, knife/包丁/ほうちょう, "
                  "water bottle/水筒/すいとう, lunch box/弁当箱/べんとうばこ"),
        ("air fryer", "ノンフライヤー"),
    ),
    "home": Category(
        13, 0.9, 8000,
        _products("curtains/カーテン/かーてん, pillow/枕/まくら, bookshelf/本棚/ほんだな, "
                  "humidifier/加湿器/かしつき, blanket/毛布/もうふ"),
        ("hammock", "ハンモック"),
    ),
    "outdoor": Category(
        11, 0.9, 9000,
        _products("tent/テント/てんと, sleeping bag/寝袋/ねぶくろ, lantern/ランタン/らんたん, "
                  "umbrella/傘/かさ, hiking boots/登山靴/とざんぐつ"),
        ("kayak", "カヤック"),
    ),
    "beauty": Category(
        10, 1.0, 2500,
        _products("shampoo/シャンプー/しゃんぷー, sunscreen/日焼け止め/ひやけどめ, lipstick/口紅/くちべに, "
                  "hair dryer/ドライヤー/どらいやー, perfume/香水/こうすい"),
        ("wig", "ウィッグ"),
    ),
    "stationery": Category(
        9, 0.85, 900,
        _products("notebook/ノート/のーと, fountain pen/万年筆/まんねんひつ, planner/手帳/てちょう, "
                  "pencil case/筆箱/ふでばこ, calculator/電卓/でんたく"),
        ("typewriter", "タイプライター"),
    ),
    "gifts": Category(
        5, 0.25, 3500,
        _products("bouquet/花束/はなたば, chocolate/チョコレート/ちょこれーと, candle/キャンドル/きゃんどる, "
                  "photo frame/写真立て/しゃしんたて, music box/オルゴール/おるごーる"),
        ("gift card", "ギフト券"),
    ),
}  # fmt: skip
CATEGORIES = tuple(CATALOGUE)

MODIFIERS = (
    ("", ""),
    ("cheap", "安い"),
    ("best", "おすすめ"),
    ("black", "黒"),
    ("white", "白"),
    ("small", "小さめ"),
    ("large", "大きめ"),
    ("kids", "子供用"),
    ("lightweight", "軽量"),
    ("japanese", "日本製"),
    ("luxury", "高級"),
    ("new", "新作"),
)

BRANDS = ("Maple", "Nimbus", "Orbit", "Pebble", "Summit", "Willow", "Harbor")

DEVICES = ("mobile", "desktop", "app")
USER_AGENTS = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 Version/18.1 Mobile Safari/604.1",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/131.0.0.0 Safari/537.36",
    "ShopApp/5.2 (Android 15)",
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
)
"""One for each device, then a crawler's."""
