"""The words that addresses use for kinds of page. They are lower-case, and have no accents."""

import re

from batchscraper.extract.dom.text import set_of

# Segments that stand before one product, or before one article, job or thread.
PRODUCT = set_of(
    "p pd pdp dp ip itm item items product products prod sku listing goods detail details produkt"
    " produkte produkty produkter artikel produit produits producto productos produto produtos"
    " prodotto prodotti articulo producten tuote termek produs urun proizvod tovar товар shohin"
)
ARTICLE = set_of(
    "a article articles story stories post posts blog blogs news nachrichten meldung actualites"
    " actualite noticia noticias notizie articolo artigo nieuws nyheter wiadomosci artykul clanek"
    " haber novosti новости job jobs stellen emploi vacancy event events recipe recipes rezepte"
    " recette receta ricetta thread threads questions video videos property expose annonce ad ads"
)
# Segments that stand before a group of them.
GROUP = set_of(
    "c b cat category categories collection collections catalog catalogue department departments"
    " browse tag tags section sections brand brands author archive archives kategorie kategorien"
    " kategoria kategori categorie categoria categorias collezioni colecciones rubrique rubrik"
    " ressort thema themen seccion marke marken marque marca katalog каталог категория plp"
    " productcategory produktkategorie categorieproduit categoriaproducto categoriaprodotto"
)
# Last segments that name a whole part of a site, or the page for all that it has withdrawn.
SECTION = (
    (PRODUCT | ARTICLE | GROUP) - set_of("p a b c pd pdp dp ip itm detail details")
) | set_of(
    "all shop store boutique tienda negozio loja sklep sortiment careers karriere newsroom"
    " discontinued discontinuedproducts expired unavailable productunavailable soldout outofstock"
    " nolongeravailable nichtverfugbar ausverkauft indisponible agotado"
)
# Parts of a site whose pages are freely renamed and merged.
REFERENCE = set_of("wiki docs doc documentation manual reference api help support kb")
SEARCH = set_of(
    "search searchresults catalogsearch sch srch find suche suchen suchergebnis suchergebnisse"
    " recherche rechercher buscar busqueda buscador busca pesquisa cerca ricerca zoeken zoek sok"
    " sog haku szukaj wyszukiwarka hledat vyhledavani kereses cautare arama poisk поиск 検索 搜索"
)
SEARCH_PARAMETERS = set_of(
    "q s k query search searchterm searchtext keyword keywords term ssearch ntt"
)
# Last segments that choose a view of a page, or a section's first page, and name no page.
VIEW = set_of(
    "index default print printable printview drucken druckansicht imprimer imprimir stampa amp"
    " mobile embed view show full fulltext abstract overview intro introduction readme welcome"
    " gettingstarted home main start homepage mainpage frontpage startseite accueil inicio"
)
# Segments of addresses that exist to lead somewhere else, and may lead elsewhere tomorrow.
POINTER = set_of(
    "go goto out r l link links redirect redir click track aff ref share qr latest current"
    " stable newest today random dealoftheday daily featured"
)
ENGLISH = set_of("en us uk gb au nz ie")
# Words of a slug that say nothing of its subject.
FILLER = set_of(
    "the and for with from how what why you your our are der die das und mit fur von ein eine les"
    " des une pour avec del los las con para por per una della van het een buy new online kaufen"
    " acheter comprar html product produkt item article page copy"
)
# Words that fit any page, or name a link, a campaign or a page that every site has.
NO_SUBJECT = set_of(
    "best top guide guides tips old older legacy previous moved redirect redirected permanent"
    " temporary temp short link alias name slug url path test draft sale sales deal deals offer"
    " offers promo campaign special featured spring summer autumn fall winter christmas friday"
    " newsletter instagram facebook youtube faq shop store order get try about contact"
    " angebot angebote aktion soldes offre offres oferta ofertas rebajas"
)
# Pages that every site has, and renames freely.
SITE_PAGES = set_of(
    "blog news press journal careers jobs team people company help support service services terms"
    " conditions privacy policy legal imprint shipping delivery returns pricing prices plans"
    " impressum datenschutz agb kontakt versand presse karriere"
)
# Words that make a product's name that of another model in its range.
MODEL = re.compile(
    r"pro|max|plus|mini|ultra|lite|air|se|xl|xxl|neo|evo|deluxe|junior|ii|iii|iv|mkii+"
    r"|(?:v|mk|gen|mark)\d|gen|2nd|3rd|[4-9]th|refurbished|bundle"
)
# And those that do so directly after it.
ACCESSORY = set_of(
    "refill refills replacement spare parts accessories case cover charger adapter cable battery"
    " filter filters lid stand holder mount strap bag descaler ersatzteil zubehor hulle recharge"
)
# A slug that has one word of a set in the place of another names another product.
ALTERNATIVES = (
    set_of("xs s m l xl small medium large single double twin queen king klein gross petit grand"),
    set_of("men mens women womens kids boys girls baby herren damen kinder homme femme enfant"),
    set_of(
        "oak pine walnut beech birch teak ash bamboo wood steel iron copper brass aluminium"
        " glass ceramic marble plastic leather suede cotton linen wool silk velvet denim"
        " eiche buche kiefer nussbaum holz edelstahl glas leder baumwolle leinen wolle"
    ),
    set_of("wired wireless corded cordless electric manual gas"),
)
# Query parameters that say which page is meant.
ID_PARAMETER = re.compile(
    r"id|p|v|pid|sku|asin|ean|gtin|slug|(?:page|node|doc|content)id|id(?:product|article)"
    r"|(?:product|prod|item|article|artikel|art|post|story|news|thread|job)s?(?:id|no|nr|code)?"
)
