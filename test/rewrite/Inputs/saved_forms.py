"""Rewrites one program, saved in several ways, and compares every byte."""

import subprocess
import sys
from pathlib import Path

HEAD = """// caf\u00e9
__global__ void bump(int *p) { ++*p; }
int main() {
\tint *p;
\tcudaMallocManaged(&p, 4);
\tbump << <1, 1 >> > (p); /* \u00e9 */
"""
REPAIR = "\t// Wait for 'bump' before the CPU reads 'p'.\n\tcudaDeviceSynchronize();\n"
TAIL = "\treturn *p;\n}"
FORMS = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("latin-1", "\r\n"), ("utf-16", "\r\n")]


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".clang-format").write_text("DisableFormat: true\n")
    subprocess.run(["git", "init", "-q", folder], check=True)
    file = folder / "a b.cu"
    for encoding, newline in FORMS:
        before, after = (
            (HEAD + middle + TAIL).replace("\n", newline).encode(encoding)
            for middle in ("", REPAIR)
        )
        command = ["umguard", "rewrite", file.name]
        file.write_bytes(before)
        diff = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if encoding == "utf-16":
            assert diff.returncode == 2 and b"UTF-16" in diff.stderr, diff
        else:
            subprocess.run(["git", "apply"], cwd=folder, input=diff.stdout, check=True)
            assert file.read_bytes() == after, (encoding, file.read_bytes())
        file.write_bytes(before)
        subprocess.run([*command, "--in-place"], cwd=folder, check=True)
        assert file.read_bytes() == after, (encoding, file.read_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
