"""Links within a built site that lead nowhere."""

from html.parser import HTMLParser
from urllib.parse import unquote, urljoin, urlsplit


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = {""}, set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.ids |= {value for name, value in attributes if name == "id"}
        self.links |= {value for name, value in attributes if name in ("href", "src") and value}


def broken(site):
    """A message for each link to a file or an anchor that does not exist."""
    files = {path.relative_to(site).as_posix() for path in site.rglob("*")}
    names = [name for name in files if name.endswith(".html") and not name.startswith("_static/")]
    pages = {name: Page(site / name) for name in names}
    faults = []
    for name, page in pages.items():
        for link in page.links:
            target = urlsplit(urljoin(name, link))
            path, anchor = unquote(target.path), unquote(target.fragment)
            exists = anchor in pages[path].ids if path in pages else path in files
            if not (exists or target.scheme):
                faults.append(f"{name}: {link}")
    return sorted(faults)
