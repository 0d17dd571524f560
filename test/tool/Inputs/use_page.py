"""Uses the two reports of html.test as a reader would."""

from browser import chromium


def expect(found, wanted):
    assert found == wanted, f"found {found!r}, not {wanted!r}"


def expect_quiet(page):
    """No script failed, nothing was blocked, and only the file itself was loaded."""
    expect(page.heard("Runtime.exceptionThrown") + page.heard("Log.entryAdded"), [])
    expect(len(page.heard("Network.requestWillBeSent")), 1)


def box(page, selector):
    [found] = page.each(selector, "e.getBoundingClientRect().toJSON()")
    return found


def read_story(page):
    page.open("story.html")
    expect(page.each("#verdict"), ["1 error, on 2 lines; 1 gap in the analysis."])
    expect(page.each(".legend li"), ["1 cleared", "2 reported", "0 undecided"])
    expect(page.each(".lane span"), ["main thread", "stream compute", "stream copy"])
    expect(page.each(".event"), ["1allocate", "2launch", "3no help", "4write", "5wait"])
    assert "waits for stream copy" in page.each(".caption.useless-wait")[0]

    bar, access = box(page, ".bar.work"), box(page, ".link.fault")
    assert bar["left"] < access["x"] < bar["right"]
    assert bar["top"] < access["bottom"] < bar["bottom"]
    assert abs(box(page, ".link.late-wait")["x"] - bar["right"]) < 2
    expect(page.each(".row.added code")[-1], "  cudaStreamSynchronize(compute);")

    expect(page.each(".row.fault code"),
           ["  data[0] = 1; // </script><img src=x onerror=alert(1)><!-- @data@ <U+202E><U+001B>"])
    expect(page.each("figcaption")[0], "<b>&amp;.cu")
    expect(page.each("img, b"), [])

    page.evaluate("document.querySelectorAll('#views button')[1].focus()")
    page.press("Enter")
    assert page.each("article h2")[0].startswith("closedLibrary has no body")
    expect_quiet(page)


def work_through_many(page):
    light = page.each("body", "getComputedStyle(e).backgroundColor")
    page.open("many.html", "dark")
    assert page.each("body", "getComputedStyle(e).backgroundColor") != light
    expect(page.each("#shown"), ["2001 of 2001"])
    page.press("ArrowDown", "j", "j", "k")
    expect(page.each(".facts span")[0], "many.cu:7")
    expect(page.each(".bar"), ["allocated", "after the free"])
    page.press("End")
    expect(page.each(".facts span")[0], "other.h:1")

    page.press("/", *"cu:1999", "Enter")
    expect(page.each("#list .where"), ["many.cu:1999"])
    page.evaluate("history.replaceState(null, '', location.pathname)")
    page.open("many.html")
    # A closed list of options takes the first letter of one.
    for choice, letter, shown in (("rule", "u", "2000"), ("file", "o", "0")):
        page.evaluate(f"document.getElementById('{choice}').focus()")
        page.press(letter)
        expect(page.each("#shown"), [f"{shown} of 2001"])
    expect_quiet(page)


with chromium() as browser:
    read_story(browser)
    work_through_many(browser)
