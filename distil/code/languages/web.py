"""JavaScript, TypeScript and PHP."""

from distil.code.languages import shared
from distil.code.languages.row import Comments, Language, Lexicon, Role, Trait

_TSX = "tree_sitter_typescript:language_tsx"
_FUNCTION_WORD = r"function\b[ *&]{0,4}"

JAVASCRIPT = Language(
    "javascript",
    ".js .jsx .mjs .cjs .flow",
    ("tree_sitter_javascript:language", _TSX),
    {
        Role.FUNCTION: "function_declaration generator_function_declaration method_definition"
        " function_signature method_signature abstract_method_signature",
        Role.CLOSURE: "arrow_function function_expression generator_function class_static_block",
        Role.TYPE: "class_declaration class abstract_class_declaration interface_declaration"
        " enum_declaration",
        Role.SCOPE: "internal_module module",
        Role.BINDING: "variable_declarator assignment_expression type_alias_declaration",
        Role.MEMBER: "pair field_definition public_field_definition",
        Role.AROUND: "parenthesized_expression as_expression satisfies_expression",
        Role.LITERAL: "array object string template_string arguments",
        Role.BARE_LITERAL: "jsx_element",
        Role.BLOCK: "for_statement for_in_statement while_statement switch_statement if_statement",
        Role.WRAPPED: "type_parameters type_arguments export_clause union_type conditional_type",
        Role.IMPORT_LIST: "import_statement",
        Role.DECORATOR: "decorator",
        Role.COMMENT: "comment",
    },
    {
        r"module\.exports = ": 4,
        r"import .*from ['\"]|export (?:default|const|function|class|async|\{|\*)"
        r"|(?:async )?function\b.*\(.*[{,(;}]$|['\"]use strict|const [\w{\[].* = "
        r"|(?:describe|it|test)\(['\"`](?!.*\"\) \{$)": 3,
        r"(?:let|var) \w+ = |this\.\w+|constructor\(|.*=> \{$"
        r"|class \w+(?: extends [\w.]+)? \{": 1,
    },
    Comments(docs=("/**",), directives=r"/// <reference |/[/*]\*? @(?:jsx|flow\b|ts-nocheck)"),
    traits=(Trait.BOUND_CLOSURES,),
    head=r"\)(?:: [^\n{};=]{1,200})?(?: =>)? ?\{",
    nesting=r"function\b|=>|" + shared.method_head("", r"(?<=\)):|\{"),
    lexicon=Lexicon(
        (
            r"`(?:[^`\\$]|\\[\s\S]|\$\{(?:[^`{}]|`[^`]{0,400}`|\{[^{}]{0,400}\}){0,400}\}|\$)*`?",
            r"/(?:(?<=[(,=:\[!&|?;]/)|(?<=[(,=:\[!&|?;>n] /)|(?<=  /)|(?<=\t/))(?![ >])"
            r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,400}/",
            r"'(?<!\w')[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'",
        ),
        _FUNCTION_WORD,
    ),
    interpreters="node",
)

TYPESCRIPT = JAVASCRIPT._replace(
    name="typescript",
    suffixes=".ts .tsx .mts .cts",
    grammars=("tree_sitter_typescript:language_typescript", _TSX),
    signs={
        **JAVASCRIPT.signs,
        r"(?:export )?(?:declare (?!-)|abstract class \w.*\{|interface \w+.*\{|type \w+(?:<.*>)? ="
        r"|(?:const )?enum \w+ \{)"
        r"|import type |(?:(?:private|protected|public|readonly) )+#?\w+[?!]?(?::|\(.*\):| =)": 4,
    },
    lexicon=JAVASCRIPT.lexicon._replace(type_words="module"),
    interpreters="deno ts-node tsx",
    extends="javascript",
    tells=(
        r": (?<=[\w)?]: )(?:(?:string|number|boolean|void|any|unknown)\b(?![.(])|Promise<"
        r"|[A-Z]\w*(?:<|\[\]|\)| \{| =>))",
    ),
)

PHP = Language(
    "php",
    ".php .phtml",
    ("tree_sitter_php:language_php",),
    {
        Role.FUNCTION: "function_definition method_declaration",
        Role.CLOSURE: "anonymous_function arrow_function",
        Role.TYPE: "class_declaration interface_declaration trait_declaration enum_declaration"
        " anonymous_class",
        Role.SCOPE: "namespace_definition",
        Role.BINDING: "assignment_expression const_element",
        Role.MEMBER: "property_element array_element_initializer",
        Role.LITERAL: "array_creation_expression string encapsed_string",
        Role.BARE_LITERAL: "heredoc_body nowdoc_body",
        Role.BLOCK: "for_statement foreach_statement while_statement switch_statement if_statement",
        Role.IMPORT_LIST: "namespace_use_declaration",
        Role.DECORATOR: "attribute_list",
        Role.COMMENT: "comment",
    },
    {
        r"<\?php|namespace \w+\\|use \w+\\|(?:public|private|protected) (?:static )?function "
        r"|\$this->": 6
    },
    Comments(r"//|#(?!\[)", docs=("/**",), rest=r"(?:[^\n?]|\?(?!>))*"),
    traits=(Trait.BOUND_CLOSURES,),
    head=r"function\b[^{};]{0,600}\{",
    nesting=r"function\b|fn ?\(",
    lexicon=Lexicon(
        (
            r"(?:\?>|\A(?!<\?))[\s\S]*?<\?",  # the page around the code
            r"<<<['\"]?(?P<tag>\w{1,40})[\s\S]*?(?:\n[ \t]{0,80}(?P=tag)\b|\Z)",
            r"'[^'\\]*(?:\\[\s\S][^'\\]*)*'?",
            shared.MULTILINE_STRING,
        ),
        _FUNCTION_WORD,
        "trait",
        "foreach match fn elseif",
    ),
    interpreters="php",
)
