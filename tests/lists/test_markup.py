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
        ("<rss><channel/></rss>", "<rss>, not a sitemap"),
    ],
)
def test_refusals_name_their_cause(refusal, saved, cause):
    assert cause in refusal(saved, "sitemap.xml")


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
