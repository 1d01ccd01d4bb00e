"""Random text of the kinds that paper carries: prose, names, amounts, dates, codes, receipts."""

import random
import re
import string
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np

_ACCENTED = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþāăąćčďđēėęěğģīįķĺļľłńņňőœŕřśşšţťūůűųźżžșț"
ALPHABET = (
    string.digits
    + string.ascii_letters
    + string.punctuation
    + _ACCENTED
    + _ACCENTED.upper()
    + "ßÿıİ€£¥¢§¶©®™°±×÷µ²³½¼¾«»‘’“”„–—•·¡¿†ªº "
)

Script = Literal[
    "latin", "cyrillic", "greek", "chinese", "japanese", "korean", "arabic", "hebrew", "devanagari"
]  # fmt: skip
_LATIN_LANGUAGES = "en de fr es it pt nl pl cs sv da nb fi hu ro tr sk sl sh lt lv is ca ms"
LANGUAGES: dict[Script, list[str]] = {
    "latin": _LATIN_LANGUAGES.split(),
    "cyrillic": ["ru", "uk", "bg"],
    "greek": ["el"],
    "chinese": ["zh"],
    "japanese": ["ja"],
    "korean": ["ko"],
    "arabic": ["ar", "fa"],
    "hebrew": ["he"],
    "devanagari": ["hi"],
}
# A font that draws these letters is taken to be made for the script: `Fonts.pick(needs=...)`.
SCRIPT_LETTERS: dict[Script, str] = dict(
    zip(get_args(Script), ["a", "жя", "λέξ", "这们", "の気", "한", "عب", "שא", "कि"], strict=True)
)

Kind = Literal[
    "prose", "heading", "name", "company", "address", "amount", "date", "code", "contact",
    "field", "item", "short", "jumble", "divider",
]  # fmt: skip
_KIND_SHARES = dict(zip(get_args(Kind), [24, 9, 4, 3, 7, 12, 4, 7, 6, 13, 6, 6, 4, 1], strict=True))

# In a pattern, 9 is any digit, 1 a digit but zero, A a capital, X either, and \ keeps what follows.
_PATTERNS = {
    "amount": "9.99|9.99|9.99|19.99|19.99|"
    "199.99|1,999.99|19,999.99|199,999|1,999,999|9,99|19,99|199,99|1.999,99"
    "|1 999,99|0.00|1.00|19.00|19.90|19|199|1999|1999.99|9.9|19.9|9.999|.99|1'999.99|19,-|1,000",
    "code": "999999|99999999|9999999999999|A-9999|AA999999|999-999|XXXXXXXX|XXXX-XXXX|#999999|#999"
    "|99-9999999|AAA-99/999|(999999-A)|AA99 9999 9999 9999|9999/99|A9A 9A9|No. 9999|9.9.9|000999"
    "|****9999|XXX|A.A.|A.A.A.|A&A|99999-9999|AAA9999999|0009999999|A/A|9-99|§ 19|Nº 99|A199",
    "phone": "(199) 999-9999|199-999-9999|199.999.9999|+19 999 999 999|+\\1-199-999-9999"
    "|09-9999 9999|0999 999999|+19 (0)99 9999999|(199)999-9999|199 9999|199-9999 x999"
    "|09 99 99 99 99|199/999-9999",
    "short": "1|1|1|19|19|199|A|AA|1.|19.|(1)|1)|A.|-|*|:|x|X|$|%|&|#|•|1%|19%|0|1x|[1]|-1-"
    "|1/1|=|@",
}
_DATES = [
    "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y-%m-%d", "%d-%m-%y", "%B {d}, %Y", "{d} %B %Y",
    "%d %b %Y", "%b. {d}, %Y", "%H:%M", "{m}/{d}/%y", "%d-%b-%y", "%d/%m/%Y %H:%M:%S", "%I:%M %p",
    "%a %d %b, %Y", "%b %d '%y %H:%M", "%A, %B {d}", "%Y",
]  # fmt: skip
_LABELS = [
    "Total", "Subtotal", "Tax", "VAT", "Cash", "Change", "Date", "To", "From", "Subject", "Re",
    "cc", "Name", "Address", "Phone", "Tel", "Fax", "Page", "Invoice", "Invoice No.", "Order #",
    "Qty", "Quantity", "Price", "Unit Price", "Amount", "Description", "Discount", "Balance",
    "Due Date", "Account", "Ref.", "Signature", "Title", "City", "State", "Zip", "Company", "Item",
    "Code", "No.", "Terms", "Paid", "E-mail", "Summe", "MwSt.", "Datum", "Betrag", "TVA",
    "Montant", "Prix", "IVA", "Importe", "Fecha", "Totale", "Razem", "Celkem", "Totaal", "IBAN",
]  # fmt: skip
_CURRENCIES = (
    "${}|${}|${}|$ {}|€{}|{} €|£{}|¥{}|{}%|{} %|-{}|({})|RM{}|{} EUR|USD {}|{} zł|{} Kč|{}¢"
)
_UNITS = [
    "kg", "g", "mg", "ml", "L", "mm", "cm", "m²", "m³", "°C", "°", "pcs", "x", "oz", "lb.", "µm",
    "½", "¼", "¾", "%", "ft.", "in.",
]  # fmt: skip
_AFTER_WORD = [*",,,,,,,,......;::?!-*®™†²", "...", "'s", "’s", ".)", '."', ".”", ",”", "(s)"]
_AROUND_WORD = ["()", "()", "()", '""', '""', "“”", "‘’", "''", "[]", "«»", "„“", "¿?", "¡!", "<>"]
_BETWEEN_WORDS = ["-", "-", "-", "/", "/", " - ", " & ", "—", " – ", " / ", "'", "’", "--", " · "]
_BETWEEN_WORDS += [" + ", " = ", " | ", "_", " • ", " × ", " © "]
_CAPITAL_I = {"tr": str.maketrans("i", "İ")}


class Texts:
    """Draws text from the word lists that `corpus.write_corpus` leaves in a folder."""

    def __init__(self, lists: dict[str, list[str]]) -> None:
        self.lists = lists

    @classmethod
    def load(cls, folder: Path) -> Self:
        files = sorted(folder.glob("*.txt"))
        lists = {path.stem: path.read_text(encoding="utf-8").splitlines() for path in files}
        if "en" not in lists:
            raise ValueError(f"{folder} has no en.txt, a list of words with the commonest first")
        return cls(lists)

    @property
    def scripts(self) -> list[Script]:
        """The scripts for which there are words."""
        return [script for script, codes in LANGUAGES.items() if self.lists.keys() & codes]

    def line(self, rng: np.random.Generator, kind: Kind | None = None) -> str:
        """A short stretch of Latin text; with no kind, of each as often as documents show it."""
        writer = _Writer(self, rng, "latin")
        kind = kind or writer.dice.choices(list(_KIND_SHARES), list(_KIND_SHARES.values()))[0]
        write: Callable[[], str] = getattr(writer, kind)
        return write()

    def prose(self, rng: np.random.Generator, words: int, script: Script = "latin") -> str:
        """Running text in one language. Only Latin text has punctuation and numbers."""
        writer = _Writer(self, rng, script)
        if script == "latin":
            return writer.prose(words)
        space = "" if script in ("chinese", "japanese") else " "
        return space.join(writer.word() for _ in range(words))


class _Writer:
    """Writes in one language, with a method for each `Kind`."""

    def __init__(self, texts: Texts, rng: np.random.Generator, script: Script) -> None:
        # The standard generator draws single values many times as fast as NumPy's.
        self.dice = random.Random(int(rng.integers(2**62)))
        self.lists = texts.lists
        languages = [code for code in LANGUAGES[script] if code in self.lists]
        self.language = "en" if script == "latin" and self.chance(0.6) else self.any(languages)

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def any(self, options: list[str]) -> str:
        return self.dice.choice(options)

    def word(self) -> str:
        """Half follow Zipf's law and half are rare, so that a reader cannot lean on spelling."""
        words, draw = self.lists[self.language], self.dice.random()
        rank = len(words) ** draw - 1 if self.chance(0.55) else len(words) * draw**2
        word = words[int(rank)]
        # Each accented letter is rare, so words that have one are favoured.
        return (
            self.word() if self.language != "en" and word.isascii() and self.chance(0.7) else word
        )

    def upper(self, text: str) -> str:
        return text.translate(_CAPITAL_I.get(self.language, {})).upper().replace("Μ", "µ")

    def recased(self, text: str, share: float = 0.3) -> str:
        return self.upper(text) if self.chance(share) else text

    def pattern(self, name: str) -> str:
        pools = {"9": string.digits, "1": string.digits[1:], "A": string.ascii_uppercase}
        pools["X"] = pools["A"] + pools["9"] * 2

        def fill(match: re.Match[str]) -> str:
            return match[1] or self.dice.choice(pools[match[0]])

        return re.sub(r"\\(.)|[91AX]", fill, self.any(_PATTERNS[name].split("|")))

    def token(self) -> str:
        word = self.word()
        if self.chance(0.05):
            word = self.any([self.amount(), self.short(), self.code(), self.upper(word)])
        elif self.chance(0.14):
            word = word.capitalize()
        if self.chance(0.04):
            word += self.any(_BETWEEN_WORDS) + self.word()
        if self.chance(0.03):
            word = word.join(self.any(_AROUND_WORD))
        return word + self.any(_AFTER_WORD) if self.chance(0.14) else word

    def prose(self, words: int | None = None) -> str:
        tokens = [self.token() for _ in range(words or self.dice.randint(2, 10))]
        return self.recased(" ".join(tokens), 0.1)

    def heading(self) -> str:
        words = [self.word().capitalize() for _ in range(self.dice.randint(1, 4))]
        if self.chance(0.2):
            words.insert(self.dice.randint(0, len(words)), self.any([self.short(), self.token()]))
        return self.recased(" ".join(words), 0.55)

    def listed(self, name: str) -> str:
        return self.recased(self.any(self.lists[name])) if name in self.lists else self.heading()

    def name(self) -> str:
        name = self.listed("name")
        if self.chance(0.25):
            initials = self.dice.choices(string.ascii_uppercase, k=self.dice.randint(1, 2))
            return self.any([". ", ". ", "."]).join(initials) + ". " + name.split()[-1]
        return name

    def company(self) -> str:
        return self.listed("company")

    def address(self) -> str:
        return self.listed("address")

    def amount(self) -> str:
        number = self.pattern("amount")
        if self.chance(0.08):
            return number + self.any(["", " "]) + self.any(_UNITS)
        return self.any(_CURRENCIES.split("|")).format(number) if self.chance(0.4) else number

    def date(self) -> str:
        day = np.datetime64(self.dice.randrange(-(10**8) * 4, 22 * 10**8), "s").item()
        return self.recased(day.strftime(self.any(_DATES)).format(d=day.day, m=day.month), 0.2)

    def code(self) -> str:
        return self.pattern("code")

    def short(self) -> str:
        return self.pattern("short")

    def contact(self) -> str:
        if self.chance(0.55):
            return self.pattern("phone")
        user, host, path = (self.word() + self.any(["", "", self.word()]) for _ in range(3))
        host += self.any([".com", ".com", ".com", ".org", ".net", ".de", ".fr", ".co.uk", ".info"])
        forms = [f"{user}@{host}", f"{user}.{path}@{host}", f"www.{host}", f"https://{host}/{path}"]
        return self.any([*forms, f"{user}{self.dice.randrange(100)}@{host}", host])

    def field(self) -> str:
        label = self.recased(self.any(_LABELS), 0.45) if self.chance(0.5) else self.heading()
        label += self.any([":", ":", ":", ":", " :", "", "", " #", ".", " #:", "?"])
        values = [self.amount, self.date, self.code, self.contact, self.name, self.heading]
        return label if self.chance(0.35) else f"{label} {self.dice.choice(values)()}"

    def item(self) -> str:
        words = [self.word()[: self.dice.randint(3, 12)] for _ in range(self.dice.randint(1, 4))]
        if self.chance(0.3):  # as in "box of 6 pens"
            words.insert(self.dice.randint(0, len(words)), str(self.dice.randint(1, 14)))
        name = self.recased(" ".join(words).capitalize(), 0.5)
        parts = [self.short(), self.code(), name, self.amount(), self.amount()]
        return " ".join(part for part in parts if part is name or self.chance(0.35))

    def jumble(self) -> str:
        """Characters in no order, so that the rare ones are seen too."""
        pool = ALPHABET[: self.dice.choice([62, 94, len(ALPHABET) - 1, len(ALPHABET) - 1])]
        lengths = [self.dice.randint(1, 7) for _ in range(self.dice.randint(1, 5))]
        return " ".join("".join(self.dice.choices(pool, k=length)) for length in lengths)

    def divider(self) -> str:
        """A row of one character, alone, around a heading, or leading to an amount."""
        run = self.any(["*", "*", "* ", "-", "=", ".", ".", ". ", "#"]) * self.dice.randint(2, 12)
        title, space = self.heading(), self.any(["", " "])
        forms = [[run * 2], [run, title, run], [title, run, self.amount()]]
        return " ".join(space.join(self.dice.choice(forms)).split())
