"""Python, Ruby, Lua and Bash."""

from distil.code.languages import shared
from distil.code.languages.row import Blocks, Comments, Language, Parser, Role, Trait

PYTHON = Language(
    "python",
    ".py .pyi .pyw",
    ("tree_sitter_python:language",),
    {
        Role.FUNCTION: "function_definition",
        Role.TYPE: "class_definition",
        Role.ALIAS: "type_alias_statement",
        Role.BINDING: "assignment",
        Role.LITERAL: "list dictionary set tuple string argument_list",
        Role.BARE_LITERAL: "concatenated_string",
        Role.BLOCK: "for_statement while_statement with_statement",
        Role.IMPORT_LIST: "import_statement import_from_statement future_import_statement",
        Role.DECORATOR: "decorator",
        Role.COMMENT: "comment",
    },
    {
        r"(?:async )?def \w+\(.*(?:[:,(]|: +#.*)$|class \w+(?:\(.*\))?:$|from [\w.]+ import "
        r"|[A-Z_]{3,40} = [\[{(]$": 4,
        r"(?:elif .*|except.*|try|else|(?:if|for|with|while) [^{;]*):$|self\.\w+ = [^;]*$": 2,
        shared.PLAIN_IMPORT: 2,
    },
    Comments("#:?", (), ("#:",), r"# (?:-\*- |coding[:=]|/// script|cython: |distutils: )"),
    Blocks.INDENTED,
    head=r"def \w+\(.{0,300}(?:(?:(?<=[(,\[])\n|\n(?=[ \t]*[)\]])).{0,300}){0,40}:"
    r"""(?:\n[ \t]*r?"{3}[^"]*(?:"(?!"")[^"]*){0,400}"{3})?(?!\s{0,200}[rRuU]?["'])""",
    nesting=r"def\s",
    fallback=Parser.AST,
    definition=r"@[\w.]+|(?:async )?def \w+|class [A-Z_]\w*[(:\[]",
    aliases="python3 ipython",
    interpreters="python",
)

RUBY = Language(
    "ruby",
    ".rb .rake .gemspec .ru",
    ("tree_sitter_ruby:language",),
    {
        Role.FUNCTION: "method singleton_method",
        Role.CLOSURE: "do_block block",
        Role.TYPE: "class singleton_class",
        Role.SCOPE: "module",
        Role.BINDING: "assignment",
        Role.LITERAL: "array hash string string_array symbol_array heredoc_body regex",
        Role.COMMENT: "comment",
    },
    {
        r"def [\w.]+[?!=]?(?:[ (].*)?$|(?:module|class) [A-Z][\w:]*(?: < [\w:]+.*| #.*)?$": 3,
        r"require(?:_relative)? ['\"]|attr_\w+ :|elsif |unless |# frozen_s"
        r"|(?!for |while |until ).* do(?: \|.*\|)?$": 2,
        shared.LONE_END: 2,
    },
    Comments(
        "#", (("=begin", "=end"),), (), r"# (?:-\*- |(?:frozen_string_literal|(?:en)?coding):)"
    ),
    Blocks.ENDED,
    head=r"def [^\n;]{1,200}",
    nesting=r"""def |["'] (?:do|\{)|<<[~-]?["']?[A-Z]""",  # a heredoc may hold an `end`
    fallback=None,
    definition=r"def [\w.]+|(?:class|module) [A-Z]",
    interpreters="ruby",
)

LUA = Language(
    "lua",
    ".lua",
    ("tree_sitter_lua:language",),
    {
        Role.FUNCTION: "function_declaration",
        Role.CLOSURE: "function_definition",
        Role.BINDING: "assignment_statement",
        Role.MEMBER: "field",
        Role.AROUND: "expression_list",
        Role.LITERAL: "table_constructor string",
        Role.BLOCK: "for_statement while_statement if_statement",
        Role.COMMENT: "comment",
    },
    {
        r"local (?:function \w|\w+(?:, ?\w+)* = )|function \w+[.:][\w.:]+ ?\(|elseif .* then$"
        r"|(?:[\w.]+ = function|function \w+) ?\([\w, .]*\)$|for \w+(?:, ?\w+)* in i?pairs": 4,
        shared.LONE_END: 2,
    },
    Comments(
        r"--(?!\[=*\[)",
        tuple((rf"--\[={{{level}}}\[", f"]{'=' * level}]") for level in range(6)),
        directives=r"---@(?:class|field|alias|enum|type)\b",
    ),
    Blocks.ENDED,
    (Trait.BOUND_CLOSURES, Trait.LENIENT),
    head=r"function[\w .:]{0,80}\([\w, .]{0,200}\)",
    nesting=r"function\b",
    fallback=None,
    definition=r"(?:local )?function [\w.:]+ ?\(|[\w.]+ = function\b",
    interpreters="lua",
)

BASH = Language(
    "bash",
    ".sh .bash",
    ("tree_sitter_bash:language",),
    {
        Role.FUNCTION: "function_definition",
        Role.BINDING: "variable_assignment",
        Role.LITERAL: "array string raw_string",
        Role.BARE_LITERAL: "heredoc_body",
        Role.BLOCK: "for_statement c_style_for_statement while_statement",
        Role.COMMENT: "comment",
    },
    {r"(?:fi|esac)$|(?:el)?if .*; then$|(?:for|while) .*; do$|case \S+ in$|local \w+=": 4},
    Comments("#", (), directives=r"#(?:SBATCH|PBS) "),
    traits=(Trait.LENIENT,),
    head=r"\( ?\)\s{0,8}\{",
    nesting=r"function |\( ?\)\s*[{(#]",
    fallback=None,
    definition=r"(?:function [\w:-]+(?: ?\(\))?|[\w:-]+ ?\(\))\s*\{",
    aliases="shell",
    interpreters="bash sh dash",
)
