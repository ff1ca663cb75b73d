"""Every weight, threshold and distance of the product parser.

Check a change with `python -m benchmarks.products`. Lengths and distances are in characters.
A number that only bounds the work on a huge page stands beside that work.
"""

# An amount's score as the price: about 2.5 if bare under the heading, and 4.5 if named a price.
BASE_SCORE = 1.5
NAMED_PRICE = 2.0  # by its own element or the parent
NAMED_PRICE_FURTHER_OUT = 1.2
NAMED_CURRENT = 0.5
LABELLED_PRICE = 1.0
SHORT_LINE, SHORT_LINE_LETTERS = 1.0, 25
LONG_LINE, LONG_LINE_LETTERS = -1.5, 60
NO_SIGN = -1.0
IN_SWATCH = -1.0  # or in another seller's offer
IN_LINK_AWAY = -1.0
ZERO = -2.0
REPEATED = 0.3  # the same amount in another kind of element
PER_LISTED, FREELY_LISTED, MOST_FOR_LISTED = -0.75, 2, -2.5  # other amounts in the same kind
ONLY_AMOUNT_BEFORE_BUYING, BUYING_DISTANCE = 1.0, 80
# Distance from the heading costs (distance / DISTANCE_UNIT) ** DISTANCE_POWER.
DISTANCE_UNIT, DISTANCE_POWER, MOST_FOR_DISTANCE = 500, 0.6, 3.0
ABOVE_HEADING, ABOVE_HEADING_FACTOR = 250, 2  # added to, and multiplying, a distance upwards
NO_HEADING, NO_HEADING_UNIT = 1.0, 5000

# The scores that decide.
MIN_SCORE = 2.0  # to be believed without markup
CLEAR_LEAD = 0.25  # over the next amount
OVERRULING_SCORE = 4.5  # to be believed against markup
# Added to MIN_SCORE where a faint price is likely another product's.
DOUBT_IF_GONE_OR_FREE = 2.0
DOUBT_IN_LIST = 3.0
DOUBT_IN_ARTICLE = 1.5
MANY_CARDS = 12  # other products' boxes that make a page doubtful
SOME_CARDS = 2  # and that make it worth asking whether it is a listing

# How amounts relate to each other.
SAME_AMOUNT = 0.0051
TAX_ROUNDING = 0.011
TAX_RATES = (5, 7, 8, 10, 15, 16, 18, 19, 20, 21, 22, 23, 24, 25, 27)  # per cent
GROSS_FACTORS = (1.02, 1.28)  # between which a price with tax lies, from the one without
SCALE_ERRORS = (100, 1000, 0.01, 0.001)  # markup in cents, or a separator taken the wrong way
DEEPEST_REDUCTION = 5  # a former price is at most this many times the present one

# How far from the heading things are looked for.
NEAR, FAR, HEADLESS_REACH = 1500, 5000, 10_000  # with a price in markup, without, with no heading
SHARE_ABOVE = 0.25  # of that reach
UNDER_HEADING = 200
SORT_CONTROLS = 150
STOCK_BEFORE, STOCK_AFTER = 300, 1500
NOTICE_BEFORE, NOTICE_AFTER = 1200, 3000  # in an element that is meant for stock
STOCK_ABOVE_FACTOR = 3
LONG_RUN, RUN_START, RUN_END = 250, 150, 60  # only the ends of a long paragraph count
NEIGHBOURING = 60  # between the prices of one offer

# What counts as an amount's label.
LABEL_BEFORE, LABEL_AFTER = 45, 30
CLOSE_BEFORE, CLOSE_AFTER = 25, 14
UNSIGNED_LABEL = 12
LABEL_ABOVE, TINY_LABEL_ABOVE, LABEL_ABOVE_WORDS = 30, 6, 2
BARE_LETTERS = 3  # of a label that says nothing, such as "US"
SENTENCE_LETTERS = 15  # around an amount that is part of a sentence
OWN_ELEMENT_SLACK = 16  # other text in an element that still is the amount's own
# How many elements, from the amount's own outwards, have names that count.
NEAR_LEVELS, DESCRIBING_LEVELS, WIDER_LEVELS = 2, 3, 4

# Lines about stock, and buttons.
STOCK_LINE, LONGEST_STOCK_NOTICE, STOCK_OPENING_WORDS = 70, 120, 5
BUY_LINE, BUY_LABEL = 30, 60
HIDING_LEVELS = 6  # from a button outwards, of which one may hide it
BUY_VERB_WORDS, BUY_VERB_WORDS_WITH_PRICE = 2, 5

# Which product in the markup is the page's own.
NAME_IN_TITLE, TITLE_IN_NAME = 0.7, 0.3
HOLDS_HEADING = 1.0
OWN_URL, OTHER_URL = 0.6, -0.3
LEAST_FIT, CLOSE_FIT = 0.5, 0.1

# Which offer the URL selects.
FIT_BY_FRAGMENT, FIT_BY_PATH, FIT_PER_PARAMETER, FIT_BY_SKU = 100, 1, 2, 2

# Other products' boxes.
SECTION_HEADING, SECTION_HEADER = 80, 120
CARD_IN_LIST, LONE_CARD = 600, 250
SHORTEST_TITLE_LINK = 8
CARD_SOURCE = 8000  # with its indentation and scripts
BOX_LEVELS, SECTION_HEADER_LEVELS = 40, 5

LONGEST_SKU = 64
