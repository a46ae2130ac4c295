import pytest

YOUTUBE = ("youtube", "a1B2c3D4e5F", "https://www.youtube.com/watch?v=a1B2c3D4e5F")
POST = ("twitter", "123", "https://x.com/i/status/123")


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        ("<iframe src='//www.youtube.com/embed/a1B2c3D4e5F?rel=0'></iframe>", [YOUTUBE]),
        ("<iframe src=about:blank data-src=https://youtube-nocookie.com/embed/a1B2c3D4e5F></iframe>", [YOUTUBE]),
        ("<object><param name=movie value=http://www.youtube.com/v/a1B2c3D4e5F&hl=en></object>", [YOUTUBE]),
        ("<lite-youtube videoid=a1B2c3D4e5F></lite-youtube>", [YOUTUBE]),
        ("<iframe src=https://player.vimeo.com/video/42></iframe>", [("vimeo", "42", "https://vimeo.com/42")]),
        (
            "<blockquote class=twitter-tweet>Junk <a href=https://twitter.com/mill/status/123>May</a></blockquote>",
            [POST],
        ),
        ("<video><source src=/a.mp4>No video</video>", [("video", None, "https://mill.example/a.mp4")]),
        ("<audio src=/a.ogg></audio>", [("audio", None, "https://mill.example/a.ogg")]),
        ("<iframe src=https://notyoutube.com/embed/a1B2c3D4e5F></iframe>", []),
        ("<aside><iframe src=https://youtu.be/a1B2c3D4e5F></iframe></aside>", []),
    ],
)
def test_embeds_are_named_by_their_service(read, markup, wanted):
    page = read(f"<p>Before</p>{markup}<p>After")
    assert [(embed["type"], embed["id"], embed["url"]) for embed in page["embeds"]] == wanted
    assert all(url in page["markdown"] and url in page["html"] for _, _, url in wanted)
