"""The dashboard in a browser, and what a reader finds on it."""

from decimal import Decimal
from urllib.parse import parse_qsl, urlencode

from lab.browser import ENTER, Browser
from lab.process import ROOT
from lab.wait import wait_for

AXE = ROOT / ".tools/axe/axe.min.js"

_CUT_OFF = """const width = document.documentElement.clientWidth;
    const isCut = node => {
        const box = node.getBoundingClientRect(), around = node.closest(".frame, .card")?.getBoundingClientRect();
        return box.width > 0 && (box.right > Math.min(width, around?.right ?? width) + 1 || box.left < 0);
    };
    const parts = [...document.querySelectorAll("main :is(data, bdi, .unit, button, select, input), header a")];
    const cut = parts.filter(isCut).map(node => node.id || node.innerText);
    return document.documentElement.scrollWidth > width ? ["the page", ...cut] : cut"""


class Page:
    """Each action returns when the page has shown its outcome."""

    def __init__(self, browser: Browser, url: str) -> None:
        self.browser, self.url, self.texts = browser, url, browser.texts
        self.pristine = False

    def settle(self) -> None:
        script = "return document.querySelector('#results[aria-busy=false]:not(:has([aria-busy=true]))') !== null"
        wait_for("the page to load", lambda: bool(self.browser.run(script)))

    def load(self, query: str = "") -> None:
        self.browser.open(f"{self.url}/{query}")
        self.pristine = True
        self.settle()

    def meddle(self, script: str) -> None:
        """Changes how the page behaves, until it is loaded again."""
        self.pristine = False
        self.browser.run(script)

    def go(self, tab: str, **view: str) -> None:
        """As by a link within the page, which is quicker than loading it. A range is all time unless it is given."""
        script = "history.pushState(null, '', arguments[0]); dispatchEvent(new PopStateEvent('popstate'))"
        self.browser.run(script, f"?{urlencode({'tab': tab, 'from': '', **view})}")
        self.settle()

    def address(self) -> dict[str, str]:
        return dict(parse_qsl(self.browser.run("return location.search.slice(1)"), keep_blank_values=True))

    def reset(self) -> None:
        """To the first page, as a visitor finds it."""
        if not self.pristine:
            self.load()
        self.browser.run("history.replaceState(null, '', location.pathname)")

    def sign_in(self, token: str) -> None:
        if self.texts("#sign-out:not([hidden])"):
            self.browser.click("#sign-out")
        self.browser.paste("#token", token)
        self.browser.type("#token", ENTER)
        self.settle()

    def click(self, selector: str) -> None:
        self.browser.click(selector)
        self.settle()

    def type(self, selector: str, keys: str) -> None:
        self.browser.type(selector, keys)
        self.settle()

    def choose(self, selector: str, text: str) -> None:
        wait_for(f"the option {text}", lambda: text in self.texts(f"{selector} option"))
        self.browser.choose(selector, text)
        self.settle()

    def table(self, selector: str) -> list[list[str]]:
        """The body's rows: the exact value of each figure, and the first line of other cells."""
        script = r"""return [...document.querySelector(arguments[0]).tBodies[0].rows].filter(row => row.cells[1])
            .map(row => [...row.cells])
            .map(cells => cells.map(cell => cell.querySelector("data")?.value ?? cell.innerText.split("\n")[0]))"""
        return list(self.browser.run(script, selector))

    def groups(self) -> dict[str, Decimal]:
        """The breakdown, by the names that tell its rows apart, joined with "/"."""
        return {"/".join(reversed(row[:-3])): Decimal(row[-2]) for row in self.table("#groups")}

    def figures(self, selector: str) -> list[Decimal]:
        script = "return [...document.querySelectorAll(arguments[0])].map(node => node.value)"
        return [Decimal(value) for value in self.browser.run(script, f"{selector} data")]

    def amounts(self, selector: str = "[data-total]") -> dict[str, Decimal]:
        """By their units."""
        return dict(zip(self.texts(f"{selector} .amount .unit"), self.figures(f"{selector} .amount"), strict=True))

    def come_back(self) -> None:
        """As when the reader returns to the browser's tab."""
        self.browser.run("document.dispatchEvent(new Event('visibilitychange'))")

    def downloaded(self, name: str) -> str:
        """Takes the file away, so that the name is free again."""
        file = self.browser.downloads / name
        wait_for(name, lambda: [*self.browser.downloads.glob("*")], lambda all: all == [file] and file.stat().st_size)
        text = file.read_text(encoding="utf-8")
        file.unlink()
        return text

    def cut_off(self) -> list[str]:
        """The figures, names and controls that are not wholly in sight without scrolling sideways."""
        self.browser.run("return new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
        return list(self.browser.run(_CUT_OFF))

    def violations(self) -> list[str]:
        """What axe-core finds, by all its usual rules."""
        if not self.browser.run("return 'axe' in window"):
            self.browser.devtools("Runtime.evaluate", expression=AXE.read_text(encoding="utf-8"))
        script = """return axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) =>
            violations.flatMap(({id, nodes}) => nodes.map(node => `${id}: ${node.target}: ${node.failureSummary}`)))"""
        return list(self.browser.run(script))
