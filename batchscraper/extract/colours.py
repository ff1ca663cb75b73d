"""Words for colours, by which shops tell a product's variants apart. They have no accents."""

from batchscraper.extract.dom.text import set_of

# A line for each language, so that a translation is not taken for another colour.
BY_LANGUAGE = [
    set_of(colours)
    for colours in (
        "black white grey red blue green yellow orange pink purple brown beige navy teal khaki"
        " olive sage charcoal cream ivory tan burgundy silver gold turquoise taupe indigo",
        "schwarz weiss grau rot blau grun gruen gelb rosa lila braun beige anthrazit silber gold",
        "noir blanc gris rouge bleu vert jaune rose violet marron beige",
        "negro blanco gris rojo azul verde amarillo naranja rosa morado marron",
        "nero bianco grigio rosso blu verde giallo arancione rosa viola marrone",
        "preto branco cinza vermelho azul verde amarelo laranja rosa roxo",
        "zwart wit grijs rood blauw groen geel oranje roze paars bruin",
        "czarny bialy szary czerwony niebieski zielony zolty rozowy brazowy",
        "svart vit gra rod bla gron gul rosa lila brun",
    )
]
COLOURS = frozenset().union(*BY_LANGUAGE) | {"gray"}
