"""How each language's lines start."""

# The languages that write a line so, how much it tells, and the pattern. The first match wins.
SIGNS = (
    (
        "python",
        4,
        r"(?:async )?def \w+\(.*(?:[:,(]|: +#.*)$|class \w+(?:\(.*\))?:$|from [\w.]+ import ",
    ),
    (
        "python",
        2,
        r"(?:elif .*|except.*|try|else|(?:if|for|with|while) [^{;]*):$|self\.\w+ = [^;]*$",
    ),
    (
        "ruby",
        3,
        r"def [\w.]+[?!=]?(?:[ (].*)?$|(?:module|class) [A-Z][\w:]*(?: < [\w:]+.*| #.*)?$",
    ),
    (
        "ruby",
        2,
        r"end$|require(?:_relative)? ['\"]|attr_\w+ :|elsif |unless |# frozen_s"
        r"|.* do(?: \|.*\|)?$",
    ),
    (
        "go",
        4,
        r"package \w+(?: //.*)?$|func (?:\(\w+ \*?\w|\w+\((?!_|\w+:))|import \($"
        r"|type \w+ (?:struct|interface) \{",
    ),
    (
        "go",
        2,
        r"(?:if )?\w+(?:, \w+)? := ",
    ),
    (
        "rust",
        4,
        r"(?:pub(?:\(\w+\))? )?(?:(?:async|unsafe|const) )*fn \w|use [\w:]+::[\w{*]|impl[ <]"
        r"|#!?\[\w+[(\]]|pub(?:\(\w+\))? \w|let mut |(?:const|static) [A-Z_\d]+: [&\[uif]"
        r"|macro_rules!|mod \w+[; ]|//! ",
    ),
    (
        "php",
        6,
        r"<\?php|namespace \w+\\|use \w+\\|(?:public|private|protected) (?:static )?function "
        r"|\$this->",
    ),
    (
        "csharp",
        6,
        r"using [A-Z][\w.]*;|namespace [A-Z]\w*\.[\w.]+|/// <summary>|.*\{ get;",
    ),
    (
        "kotlin",
        5,
        r"(?:(?:private|override|internal|suspend|open) )*(?:fun [\w<`]|val \w)"
        r"|package \w+\.[\w.]+$|data class |companion object",
    ),
    (
        "swift",
        4,
        r"import (?:Foundation|UIKit|SwiftUI)|(?:@?\w+ )*func \w|guard "
        r"|(?:public )?(?:extension|protocol) \w",
    ),
    (
        "java",
        5,
        r"package [\w.]+;|import (?:static )?[\w.]+(?:\.\*)?;|@Override",
    ),
    (
        "python",
        4,
        r"[A-Z_]{3,40} = [\[{(]$",
    ),
    (
        "python kotlin swift",
        2,
        r"import [\w.]+(?: as \w+)?$",
    ),
    (
        "typescript",
        4,
        r"(?:export )?(?:declare |abstract class |interface \w+.*\{|type \w+(?:<.*>)? ="
        r"|(?:const )?enum \w+ \{)"
        r"|import type |(?:(?:private|protected|public|readonly) )+#?\w+[?!]?(?::|\(.*\):| =)",
    ),
    (
        "java csharp",
        2,
        r"(?:public|private|protected) [\w<]",
    ),
    (
        "cpp",
        4,
        r"#include <\w+>|namespace(?: [\w:]+)? \{|template ?<|(?:public|private|protected):"
        r"|using namespace|(?:[\w:<>*&]+ )?[*&]?\w+::~?\w+\(.*[{,]$|(?:const )?std::|virtual ",
    ),
    (
        "c cpp",
        3,
        r"# ?(?:include [<\"]|define \w|ifn?def \w|endif|pragma )|typedef ",
    ),
    (
        "c cpp java",
        1,
        r"(?:static |const |unsigned )*(?:void|int|char|bool|double|struct \w+"
        r"|\w+_t) \**\w+[(;\[ ].*[;{,)]$",
    ),
    (
        "javascript typescript",
        3,
        r"import .*from ['\"]|export (?:default|const|function|class|async|\{|\*)"
        r"|(?:async )?function\b.*\(|['\"]use strict|const [\w{\[].* = "
        r"|(?:describe|it|test)\(['\"`]",
    ),
    (
        "javascript typescript",
        4,
        r"module\.exports = ",
    ),
    (
        "javascript typescript",
        1,
        r"(?:let|var) \w+ = |this\.\w+|constructor\(|.*=> \{$|class \w+(?: extends [\w.]+)? \{",
    ),
)
