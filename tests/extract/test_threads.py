import re

import pytest

from tests.extract.readings import CLOSING, OPENING, crowded, reading

FORUM = '<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>'
TEXTS = [f"{OPENING} {OPENING} Which lid fits?", f"{CLOSING} Try the tall one.", "No.", "Thanks!"]
SPEAKERS = ["ash", "birch_9", "cedar", "ash"]
LAYOUTS = {
    "name above": (
        "<div class='post'><div class='side'><a href='/members/{name}'>{name}</a>"
        "<div>Posts: 12</div></div><div class='body'><p>{text}</p></div>"
        "<div class='tools'><a href='/r'>Reply</a></div></div>"
    ),
    "name below, after an editor's": (
        "<div class='answer'><div class='body'><p>{text}</p></div>"
        "<div class='edit'><a href='/users/1'>editor</a></div>"
        "<div itemprop='author'><a href='/users/{name}'>{name}</a></div></div>"
    ),
    "table": (
        "<table class='row'><tr><td>May 4<td>#1<tr><td><a class='username'>{name}</a>"
        "<td><div class='text'>{text}</div></table>"
    ),
    "list": (
        "<ul><li class='comment'><div class='author'>{name}</div>"
        "<div class='text'><p>{text}</p></div></li></ul>"
    ),
}


def thread(layout, speakers=SPEAKERS):
    posts = (layout.format(name=n, text=t) for n, t in zip(speakers, TEXTS, strict=True))
    return reading(crowded(f"{FORUM}<h1>Which lid?</h1>{''.join(posts)}")).markdown


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_post_is_kept_under_its_speaker(layout):
    posts = re.findall(r"^\*\*(.+)\*\*\n\n(.+)", thread(LAYOUTS[layout]), re.MULTILINE)
    assert posts == list(zip(SPEAKERS, TEXTS, strict=True))


def test_a_post_without_a_name_does_not_join_the_one_before():
    markdown = thread(LAYOUTS["name above"], ["ash", "birch", "", "ash"])
    assert "Try the tall one.\n\n---\n\nNo.\n\n**ash**" in markdown


def test_comments_under_an_article_are_left_out():
    comments = "".join(LAYOUTS["list"].format(name=name, text="Nice read!") for name in SPEAKERS)
    story = "".join(f"<p>{OPENING} Part {n}. {CLOSING}</p>" for n in range(6))
    html = f"<article><h1>Kettles</h1>{story}</article><div id='comments'>{comments}</div>"
    assert "Nice read" not in reading(crowded(html)).markdown
