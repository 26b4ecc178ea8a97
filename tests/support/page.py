"""Steps that the tests of the web page share."""

from playwright.sync_api import expect


def translate(page, text, expected=None):
    """Types a text, waits for its translation, and returns the element that shows that."""
    output = page.locator("#output")
    with page.expect_response(
        lambda r: "page/explain" in r.url and r.request.post_data_json["q"] == text
    ):
        page.locator("#input").fill(text)
    expect(output).to_have_attribute("aria-busy", "false")
    if expected is not None:
        expect(output).to_have_text(expected)
    return output


def use_memory(page, name):
    page.locator("#memory").fill(name)
    page.locator("#memory").blur()


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def held(page, pattern):
    """Keeps matching requests from the server. Returns a list that gets their routes."""
    routes = []
    page.route(pattern, lambda route: routes.append(route))  # noqa: PLW0108
    return routes
