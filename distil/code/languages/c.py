"""C and C++."""

from distil.code.languages import shared
from distil.code.languages.row import Language, Lexicon, Role, Trait

_OR_TABLE = shared.AFTER_PARAMETERS + r"|=\s{0,8}\{"

C = Language(
    "c",
    ".c .h",
    ("tree_sitter_c:language",),
    {
        Role.FUNCTION: "function_definition",
        Role.CLOSURE: "lambda_expression",
        Role.PROTOTYPE: "function_declarator",
        Role.TAGGED_TYPE: "struct_specifier union_specifier enum_specifier class_specifier",
        Role.SCOPE: "namespace_definition",
        Role.ALIAS: "type_definition alias_declaration",
        Role.BINDING: "init_declarator",
        Role.LITERAL: "initializer_list string_literal raw_string_literal",
        Role.BARE_LITERAL: "concatenated_string",
        Role.MACRO: "preproc_function_def preproc_def",
        Role.IMPORT: "preproc_include using_declaration",
        Role.COMMENT: "comment",
    },
    {
        r"# ?(?:include [<\"]|define \w|ifn?def \w|endif|pragma )|typedef ": 3,
        shared.TYPED_DECLARATION: 1,
    },
    traits=(Trait.C_SYNTAX, Trait.TRAILING_BLOCKS),
    head=_OR_TABLE,
    lexicon=Lexicon((shared.DIRECTIVE, shared.CHARACTER), "(?!)", "union", "sizeof"),
)

CPP = C._replace(
    name="cpp",
    suffixes=".cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .cu .cuh",
    grammars=("tree_sitter_cpp:language",),
    signs={
        **C.signs,
        r"#include <\w+>|namespace(?: [\w:]+)? \{|template ?<|(?:public|private|protected):"
        r"|using namespace|(?:[\w:<>*&]+ )?[*&]?\w+::~?\w+\(.*[{,]$|(?:const )?std::|virtual ": 4,
    },
    traits=(Trait.C_SYNTAX,),
    nesting=r"(?:struct|class) [^;()=]{0,200}\{",
    lexicon=C.lexicon._replace(
        opaque=(r'R"(?P<tag>\w{0,16})\([\s\S]*?(?:\)(?P=tag)"|\Z)', *C.lexicon.opaque)
    ),
    extends="c",
    tells=(
        r"::(?<=\w::)~?\w",
        r"class \w[^;\n]{0,200}\s?\{",
        r"template ?<",
        r"namespace \w+\s?\{",
        r"nullptr\b",
        r"public:",
    ),
)
