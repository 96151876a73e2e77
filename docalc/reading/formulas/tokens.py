"""One stream of tokens for plain text, Unicode and LaTeX. What only sets the type is dropped."""

from __future__ import annotations

import re
from typing import NamedTuple
from unicodedata import category, lookup, normalize

from docalc import limits
from docalc.errors import InputError
from docalc.reading.formulas.plain import SIMPLE_TERM, simple_term
from docalc.reading.formulas.signs import KINDS, WORDS
from docalc.reading.formulas.vocabulary import Vocabulary, loosely
from docalc.reading.source import Source, unquoted
from docalc_rules.expressions import Term


class Token(NamedTuple):
    """`kind` is a sign, an operator such as "sum", or word, quoted, term, set, note or end.

    A term is a whole simple probability. A note is what stands in a \\tag, over an = or after a #.
    `gap` is the space and typesetting that came before the token.
    """

    kind: str
    text: str
    at: int
    gap: str = ""
    term: Term | None = None


_FONTS = (
    r"text(?:bf|it|rm|sf|tt|sc|normal)?|math(?:rm|it|bf|sf|tt|cal|bbm?|ds|scr|op|bin|rel)"
    r"|boldsymbol|bm|emph|alert|operatorname\*?|mbox|boxed|(?:under|over)brace"
    r"|(?:text)?color\{\w++\}"
)
_TOKEN = re.compile(
    rf"""(?P<gap>(?: [\s&$`\u200b\u2061-\u2063]
          | \\\\\*?(?:\[[-\d.]+[a-z]{{2}}\])? | \\[,;:!>\s()[\]] | \\mkern\s*+[-\d.]++\s*+mu
          | \\(?:color(?!\{{\w++\}}\{{)|label|hspace\*?|[hv]?phantom|end)\s*+\{{[^{{}}]*+\}}
          | \\begin\s*+\{{[^{{}}]*+\}}(?:\{{[lcr|\d ]++\}})? | \\(?:left|right)\.
          | \\(?:left|right|middle|[bB]igg?[lrm]?|(?:no)?limits|(?:display|text|script)style|q?quad
               |rm|it|bf|cal|nonumber|notag|allowbreak|thinspace|space|small|footnotesize|[lL]arge)
            (?![a-zA-Z])
        )*+)
        (?: (?P<run>(?!Σ_|_\|\|_)\w++(?<!_(?=\|\|_))|[^\W_]++)
          | (?P<quoted>"(?:[^"\\\n]|\\.)*+"|“[^“”\n]*+”)
          | (?P<comment>(?<!\S)(?:\#|//).*)
          | \{{\s*+\\color\{{\w++\}}\s*+(?P<painted>[][()|,=])\s*+\}}
          | (?P<note>\\(?:tag\*?|overset|stackrel|underset|(?:short)?intertext)\s*+\{{)
          | (?P<font>\\(?:{_FONTS})(?![a-zA-Z])\s*+\{{?)
          | (?P<switch>\{{(?=\s*+\\(?:color|rm|it|bf|cal|displaystyle)(?![a-zA-Z])))
          | (?P<command>\\not(?:=|\ =|\\equiv)|\\[a-zA-Z]++|\\[{{}}|_*"%&\#])
          | (?P<sign>_\|\|_|\|\||<?(?:==?|-)>|=/=|(?<!\S)(?:~=|=~|<-)(?!\S)|[:!<>=]=|=:|---?|\S)
          | \Z )""",
    re.VERBOSE,
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_PIECE = re.compile(r"(_|Σ)|([₀-ₜᵢ-ᵪⱼ]+)|([⁰¹²³⁴-⁹ᵃˣ]+)|([^_Σ₀-ₜᵢ-ᵪⱼ⁰¹²³⁴-⁹ᵃˣ]+)")
_LOWERED = {"₍": "_{", "₎": "}"}
_DECIMALS = re.compile(r"\.\d+")
_ACCENTS = {"\u0302": "hat", "\u030c": "hat", "\u0303": "tilde"}
_ACCENTS |= {"\u0304": "overline", "\u0305": "overline", "\u0332": "underline"}
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_WRAPPED = frozenset([*"=|,-+'*~<>⊥", "<=", ">="])
_DEFINITION = re.compile(
    r"""\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def)\*?\s*+\{?(\\[a-zA-Z]++)\}?
        \s*+(\[\d\])?\s*+\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}""",
    re.VERBOSE,
)
_LONGEST_NAME = 2000  # Characters, escapes included.
_LONGEST_COMMAND = 200  # Characters; so a short text cannot expand to a huge one.


def without_definitions(source: Source, vocabulary: Vocabulary) -> Source:
    """Learn the text's own commands, such as \\doop, and blank their definitions out."""
    if "\\" not in source.text:
        return source
    for name, arguments, body in _DEFINITION.findall(source.text):
        if not arguments and len(body) <= _LONGEST_COMMAND:
            vocabulary.commands[name] = body
    return source.without(_DEFINITION)


def closing_brace(text: str, at: int, end: int) -> int:
    """Where the brace that opens just before `at` is closed; `end` if it never is."""
    depth = 1
    for match in _BRACE.finditer(text, at, end):
        depth += (match[0] == "{") - (match[0] == "}")
        if not depth:
            return match.start()
    return end


def scan(source: Source, vocabulary: Vocabulary, start: int, end: int) -> list[Token]:
    return _Scanner(source, vocabulary).scan(start, end)


def spelled_out(term: Token, vocabulary: Vocabulary) -> list[Token]:
    """The tokens that a whole term is made of."""
    scanner = _Scanner(Source(term.text, ""), vocabulary)
    scanner.whole_terms = False
    return [token._replace(at=term.at + token.at) for token in scanner.scan(0, len(term.text))]


def too_deep(source: Source, at: int) -> InputError:
    return source.error(at, f"brackets and sums are nested more than {limits.NESTING} deep.")


class _Scanner:
    def __init__(self, source: Source, vocabulary: Vocabulary, expand: bool = True) -> None:
        self.source, self.vocabulary, self.expand = source, vocabulary, expand
        self.tokens: list[Token] = []
        self.braces: list[str] = []  # For each open brace: "{", or the font command it follows.
        self.gap = ""
        self.depth = 0
        self.whole_terms = True

    def scan(self, at: int, end: int) -> list[Token]:
        text, tokens = self.source.text, self.tokens
        while (match := _TOKEN.match(text, at, end)) and (form := match.lastgroup) != "gap":
            assert form is not None
            piece, start, at = match[form], match.start(form), match.end()
            self.gap += match["gap"]
            if form == "run":
                at = self._run(piece, start, end)
            elif form == "quoted":
                self._add("quoted", unquoted(piece), start)
            elif form == "comment":
                self._add("note", piece, start)
            elif form == "note":
                close = closing_brace(text, at, end)
                self._add("note", text[start : close + 1], start)
                at = min(close + 1, end)
            elif form == "font":
                at = self._font(piece, start, end)
            elif form == "command":
                self._command(piece, start)
            elif form == "switch" and not (tokens and tokens[-1].kind in ("_", "^", "frac", "}")):
                self.braces.append("font")
            elif piece in _LOWERED:
                for sign in _LOWERED[piece]:
                    self._sign(sign, start)
            elif piece == "}" and self.braces and self.braces[-1] != "{":
                at = self._close_font(at, end)
            else:
                self._sign(piece, start)
        return tokens

    def _add(self, kind: str, text: str, at: int, term: Term | None = None) -> None:
        self.tokens.append(Token(kind, text, at, self.gap, term))
        self.gap = ""

    def _sign(self, sign: str, at: int) -> None:
        kind, tokens = KINDS.get(sign, sign), self.tokens
        last = tokens[-1] if tokens else Token("", "", 0)
        if kind in ("(", "[", "{"):
            self.depth += 1
            if self.depth > 4 * limits.NESTING:
                raise too_deep(self.source, at)
        elif kind in (")", "]", "}"):
            self.depth -= 1
        if sign == "{":
            self.braces.append("{")
        elif sign == "}" and self.braces:
            self.braces.pop()
            if self._unwrap():
                return
        elif sign in ("″", "‴"):
            tokens += [Token("'", sign, at)] * (1 + (sign == "‴"))
            kind = "'"
        elif (sign == "~" and self.vocabulary.is_latex) or kind == last.kind == "⊥":
            self.gap += " "
            return
        elif kind == "(" and [token.text for token in tokens[-2:]] == ["d", "o"]:
            tokens[-2:] = [tokens[-2]._replace(text="do")]  # As text recognition spells it.
        self._add(kind, sign, at)

    def _unwrap(self) -> bool:
        """{=} is = with less space around it, and {} is nothing."""
        tokens = self.tokens
        if tokens and tokens[-1].kind == "{":
            self.gap = tokens.pop().gap
            return True
        if len(tokens) > 1 and tokens[-2].kind == "{" and tokens[-1].kind in _WRAPPED:
            del tokens[-2]
            return True
        return False

    def _close_font(self, at: int, end: int) -> int:
        """The note under an \\underbrace is no part of the formula."""
        text = self.source.text
        if self.braces.pop() == "brace" and text.startswith(("_{", "^{"), at, end):
            return min(closing_brace(text, at + 2, end) + 1, end)
        return at

    def _run(self, run: str, at: int, end: int) -> int:
        """Letters, digits and underscores: a whole term, a name, or pieces such as P, _ and x."""
        text, vocabulary = self.source.text, self.vocabulary
        match = SIMPLE_TERM.match(text, at, end) if run == "P" and self.whole_terms else None
        if match and (term := simple_term(match, vocabulary.symbols)):
            self._add("term", match[0], at, term)
            return match.end()
        for name in vocabulary.spaced_names(run):
            after = at + len(name)
            if text.startswith(name, at, end) and not text[after : min(after + 1, end)].isalnum():
                self._add("quoted", name, at)
                return after
        stop = at + len(run)
        while stop < end and (category(text[stop])[0] == "M" or text[stop].isalnum()):
            stop += 1  # Accents and vowel signs, which are not \w.
        if run.isdigit() and (decimals := _DECIMALS.match(text, stop, end)):
            stop = decimals.end()
        run = text[at:stop]
        if run in vocabulary and not text.startswith("_{", stop - 1, end):
            self._add("word", run, at)
        elif self._ends_in_head(run, text[stop : stop + 1]):
            self._pieces(run[:-1], at)
            return stop - 1
        elif not self._named_set(run, at):
            self._pieces(run, at)
        return stop

    def _ends_in_head(self, run: str, following: str) -> bool:
        """In `\\sum_zP(z)`, `yP(y)` and `2E[Y]`, a term's head is run into what is before it."""
        if following not in ("(", "[") or run[-1] not in "PpfE" or self.vocabulary.meanings(run):
            return False
        before, underscore, front = run[:-1].rpartition("_")
        follows_sum = not before and [token.kind for token in self.tokens[-1:]] == ["sum"]
        if underscore and len(front) == 1 and (follows_sum or before in ("sum", "Σ")):
            return True  # The sum's letter need not be a node's.
        return front.isdigit() or (front != "d" and bool(self.vocabulary.meanings(front)))

    def _pieces(self, run: str, at: int) -> None:
        for piece in _PIECE.finditer(run):
            here, word = at + piece.start(), normalize("NFKC", piece[0])
            is_sigma = run.startswith("Sigma_", piece.start()) and "Sigma" not in self.vocabulary
            if piece[1] or is_sigma:
                self._sign("Σ" if is_sigma else word, here)
                continue
            if piece[2] or piece[3]:
                self._sign("_" if piece[2] else "^", here)
            elif not word.isascii() and not self.vocabulary.meanings(word):
                word = normalize("NFD", word)
                for accent in _ACCENT.findall(word):
                    self._add(_ACCENTS[accent], accent, here)
                word = normalize("NFC", _ACCENT.sub("", word))
            self._add("word", word, here)

    def _named_set(self, name: str, at: int, bold: bool = False) -> bool:
        vocabulary = self.vocabulary
        if not (vocabulary.sets or bold):
            return False
        key = loosely(name).casefold()
        if bold and key == "v" and not vocabulary.meanings(name):
            vocabulary.sets.setdefault(key, vocabulary.observed())
        if key not in vocabulary.sets:
            return False
        if not bold and name.islower() and vocabulary.meanings(name):
            return False
        self._add("set", key, at)
        return True

    def _font(self, command: str, at: int, end: int) -> int:
        """A font holds an escaped name, the name of a set, or more of the formula."""
        inside = at + len(command)
        self.gap += command
        if not command.endswith("{"):
            return inside
        text = self.source.text
        end = min(end, inside + _LONGEST_NAME)
        close = closing_brace(text, inside, end)
        content = text[inside:close]
        bold = command.startswith(("\\mathbf", "\\bold", "\\bm"))
        if bold and close < end and self._named_set(content, at, bold=True):
            return close + 1
        is_value = command == "\\text{" and text.endswith("{=}", 0, at)
        if close < end and (is_value or not content[:1].isalpha() or not content.isalnum()):
            from docalc.language.tex_escapes import unescape

            name = unescape(content)
            if is_value or self.vocabulary.meanings(name):
                self._add("quoted", name, at)
                return close + 1
        if len(self.braces) > 4 * limits.NESTING:
            raise too_deep(self.source, at)
        self.braces.append("brace" if "brace" in command else "font")
        return inside

    def _command(self, command: str, at: int) -> None:
        name, body = command[1:], self.vocabulary.commands.get(command)
        if command.startswith("\\not") and command.endswith(("=", "equiv")):
            self._add("≠", command, at)
        elif command in KINDS:
            self._sign(command, at)
        elif body is not None and self.expand:
            scanner = _Scanner(Source(body, command), self.vocabulary, expand=False)
            for token in scanner.scan(0, len(body)):
                self._add(token.kind, token.text, at, token.term)
        elif (
            word := WORDS.get(command) or (self.vocabulary.meanings(name) and name) or _letter(name)
        ):
            self._add("word", word, at)
        else:
            self._sign(command, at)


def _letter(name: str) -> str:
    """The letter that a command such as \\tau stands for, if any."""
    if name == "ell":
        return "l"
    size = "CAPITAL" if name[0].isupper() else "SMALL"
    try:
        return lookup(f"GREEK {size} LETTER {name.removeprefix('var').replace('ambda', 'amda')}")
    except KeyError:
        return ""
