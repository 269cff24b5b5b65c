"""Patterns that several rows have."""

CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
TRIPLE_QUOTED = r'"""[\s\S]*?(?:"""|\Z)'
MULTILINE_STRING = r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"?'
DIRECTIVE = r"#[ \t]*[a-z][^\n\\]*(?:\\[\s\S][^\n\\]*)*"

# A parameter list and then a brace, with no word between them that opens a type.
AFTER_PARAMETERS = (
    r"\)(?:(?!\b(?:class|struct|interface|enum|record|namespace|union)\b)[\w\s,.:&<>*-]){0,120}\{"
)

_GAP = r"(?:\s|//.*\n|/\*.{0,200}?\*/){0,200}"

# Signs.
PLAIN_IMPORT = r"import [\w.]+(?: as \w+)?$"
DOTTED_PACKAGE = r"package \w+\.[\w.]+$"
ACCESS_WORD = r"(?:public|private|protected) [\w<]"
TYPED_DECLARATION = (
    r"(?:static |const |unsigned )*(?:void|int|char|bool|double|struct \w+"
    r"|\w+_t) \**\w+[(;\[ ].*[;{,)]$"
)
LONE_END = r"end$"


def method_head(control_words: str, then: str) -> str:
    """A parameter list that follows a name, and what comes after it."""
    words = f"if for while switch catch {control_words}".split()
    no_control = "".join(rf"(?<!\b{word} \()(?<!\b{word}\()" for word in words)
    parameters = r"(?:[^()]|\([^()]{0,200}\)){0,400}"
    return rf"\((?:(?<=[\w$>\]'\"]\()|(?<=\w \()){no_control}{parameters}\){_GAP}(?:{then})"
