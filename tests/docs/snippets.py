"""Compiles every C++ snippet in the README and the docs, and parses the Python ones. Needs nvcc."""

import ast
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def snippets(language):
    """Each with its page and line."""
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        text = page.read_text()
        for match in re.finditer(rf"^```{language}\n(.*?)^```", text, re.M | re.S):
            yield page, text.count("\n", 0, match.start()) + 2, match[1]


def as_source(number, page, line, code):
    """Definitions come first and stay outside any function; the statements after them go into one."""
    includes = "".join(re.findall(r"^#include.*\n", code, re.M))
    code = re.sub(r"^#include.*", "", code, flags=re.M)
    ends = [match.end() for match in re.finditer(r"^(struct|template|__global__).*?^};?$", code, re.M | re.S)]
    cut = ends[-1] if ends else 0
    body = f"{code[:cut]} void run() {{{code[cut:]}}}"
    return f'{includes}namespace snippet_{number} {{\n#line {line} "{page}"\n{body}\n}}\n'


def build(command, name, prelude, chosen):
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory) / name
        source.write_text(f'#include "{prelude}"\n' + "".join(as_source(i, *each) for i, each in enumerate(chosen)))
        flags = ["-std=c++17", f"-I{ROOT / 'include'}", f"-I{HERE}", "-c", "-o", source.with_suffix(".o")]
        subprocess.run([*command, *flags, source], check=True)
    print(f"{command[0]} compiled {len(chosen)} snippets")


def main():
    for page, _, code in snippets("python"):
        ast.parse(code, page)
    toolkit = Path(shutil.which("nvcc")).resolve().parents[1]
    plain = [each for each in snippets("cpp") if "cask/cask.hpp" in each[2]]
    build(["c++", "-Wall", "-Werror", f"-I{toolkit / 'include'}"], "plain.cpp", "names.hpp", plain)
    others = [each for each in snippets("cpp") if each not in plain]
    build(["nvcc", "-arch=sm_80", "-rdc=true", "-DCASK_DEVICE_CALLS"], "kernels.cu", "prelude.cuh", others)


if __name__ == "__main__":
    main()
