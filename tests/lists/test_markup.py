import gzip

import pytest

from batchscraper.model.entry import Entry

A, B = "https://shop.example/a", "https://shop.example/b"
SITEMAP = f"""
<?xml version="1.0" encoding="UTF-8"?><!-- made by a plug-in -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
  <url><image:image><image:loc>{B}.jpg</image:loc></image:image>
    <loc> {A}?x=1&amp;y=é </loc><lastmod>2024-01-31</lastmod></url>
  <url><loc><![CDATA[{B}]]></loc></url>
  <url/>
</urlset>"""


@pytest.mark.parametrize(
    "saved",
    [SITEMAP.encode(), SITEMAP.encode("utf-16"), gzip.compress(SITEMAP.encode())],
    ids=["plain", "utf-16", "gzip"],
)
def test_a_sitemap_gives_its_pages_and_not_their_images(read, saved):
    assert read(saved, "export") == [
        Entry(1, f"{A}?x=1&y=é", input={"lastmod": "2024-01-31"}),
        Entry(2, B),
        Entry(3, ""),
    ]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (SITEMAP[:-20], "cut short"),
        ('<!DOCTYPE urlset [<!ENTITY a "b">]><urlset>&a;</urlset>', "declares entities"),
        (f"<sitemapindex><sitemap><loc>{A}</loc></sitemap></sitemapindex>", "urls_from"),
        ("<shop><kettle/></shop>", "<shop>, not a sitemap"),
        (f"{SITEMAP}<url><loc>{A}</loc></url>", "cut short"),
    ],
)
def test_refusals_name_their_cause(refusal, saved, cause):
    assert cause in refusal(saved, "sitemap.xml")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("?id=4&lang=en&", "?id=4&lang=en&"),
        ("?a&copy=2&amp;b=&#233;&#x41;&#top", "?a&copy=2&b=éA&#top"),
        ("/caf&eacute;?a=1&b;c&nbsp;", "/café?a=1&b;c"),
        ("<![CDATA[?a=1&b=&eacute;</urlset>]]>&c", "?a=1&b=&eacute;</urlset>&c"),
        ("/x<!-- <![CDATA[ </urlset> -->&\x0by", "/x&y"),
    ],
)
def test_a_sloppy_sitemap_is_read_whole(read, written, meant):
    # Long enough that blocks end inside the entries.
    pages = f"<url><loc>{A}{written}</loc></url>" * 9000
    saved = f"<urlset>{pages}</urlset>\n<b>Warning</b>: cached & served in < 1 s"
    assert [entry.url for entry in read(saved, "sitemap.xml")] == [A + meant] * 9000


def test_two_sitemaps_in_one_file_are_both_read(read):
    assert len(read(SITEMAP * 2, "sitemap.xml")) == 6


@pytest.mark.parametrize(
    "saved",
    [
        f"""<rss version="2.0"><channel><link>https://shop.example/</link>
        <item><title>Pots & pans</title><atom:link rel="self" href="/feed"/><link>{A}</link></item>
        <item><guid>{B}</guid><pubDate>2024</pubDate></item></channel></rss>""",
        f"""<rdf:RDF><channel><items/></channel><item><title>Pots &amp; pans</title>
        <link>{A}</link></item><item><link>{B}</link><dc:date>2024</dc:date></item></rdf:RDF>""",
        f"""<feed xmlns="http://www.w3.org/2005/Atom"><link href="https://shop.example/"/>
        <entry><title>Pots &amp; pans</title><link rel="edit" href="/e"/><link href="{A}"/></entry>
        <entry><link rel="alternate" href="{B}"/><published>2024</published></entry></feed>""",
    ],
    ids=["rss", "rdf", "atom"],
)
def test_a_feed_gives_its_items_pages(read, saved):
    assert read(saved, "feed") == [
        Entry(1, A, input={"title": "Pots & pans"}),
        Entry(2, B, input={"published": "2024"}),
    ]


def test_bookmarks(read):
    saved = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
    <TITLE>Bookmarks</TITLE><H1>Bookmarks</H1>
    <DL><p>
        <DT><H3 ADD_DATE="1">Pots &amp; pans</H3>
        <DL><p><DT><A HREF="{A}?x=1&copy=2&amp;y=3" ICON_URI="{B}">Ann&#39;s</A></DL><p>
        <DT><A HREF="javascript:if(a>b)go()">Tool</A>
    </DL>"""
    assert read(saved, "bookmarks.html") == [
        Entry(1, f"{A}?x=1&copy=2&y=3", input={"title": "Ann's", "folder": "Pots & pans"}),
        Entry(2, "javascript:if(a>b)go()", input={"title": "Tool", "folder": ""}),
    ]
