"""Compiles every call beside names that could capture cask's own.

The item types live in a namespace with a trap for every name in cask's headers: any lookup that strays there stops the
compiler. The macros are those of common C and GUI libraries.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

MACROS = """
    slots signals emit foreach forever
    None Status Bool True False Success Always Above Below Complex Convex Unsorted Expose
    min max near far small hyper interface IN OUT ERROR byte boolean
    check verify require ensure I PI B0 columns lines length error Min Max
""".split()

KEYWORDS = set(
    """
    alignas alignof auto bool case char class const const_cast constexpr decltype default defined delete do double else
    explicit float for if int long new noexcept operator reinterpret_cast return short sizeof static_assert static_cast
    struct switch template unsigned void volatile while asm offsetof va_end va_start cudaError_t
    """.split()
)

TRAP = """
template <class... A, class = typename Trap<A...>::type> void {0}(A&&...);
template <auto, auto..., class... A, class = typename Trap<A...>::type> void {0}(A&&...);
template <auto, class, class... A, class = typename Trap<A...>::type> void {0}(A&&...);
"""


def called_names():
    text = "".join(path.read_text() for path in (ROOT / "include").rglob("*.*"))
    text = re.sub(r'//.*|"[^"\n]*"|#.*', "", text)
    return set(re.findall(r"\b([a-z]\w*)\s*(?:<[^;(){}]*>)?\(", text)) - KEYWORDS


def main():
    # The standard library and CUDA's own headers are not asked to survive the macros.
    source = ["#include <bits/stdc++.h>", "#include <cuda_runtime.h>", "namespace app {"]
    source.append('template <class... A> struct Trap { static_assert(sizeof...(A) > 99, "cask looked in app"); };')
    source += [TRAP.format(name) for name in sorted(called_names())]
    source.append("}")
    source += [f"#define {name} @" for name in MACROS]
    source += [f"#include <cask/{path.name}>" for path in sorted((ROOT / "include/cask").glob("*.*"))]
    source += [f"#ifndef {name}\n#error {name} is lost\n#endif\n#undef {name}" for name in MACROS]
    source.append('#include "builds/every_call_with_own_types.cu"')
    folders = [f"-I{ROOT / folder}" for folder in ("include", "tests", "tests/simulator/include")]
    command = [sys.argv[1], "-std=c++17", "-fsyntax-only", *folders, "-x", "c++", "-"]
    return subprocess.run(command, input="\n".join(source), text=True).returncode


if __name__ == "__main__":
    sys.exit(main())
