"""Install a built wheel outside the checkout, and use it without and then with the probe extra.

Arguments are requirements to install before the extra, such as a pinned torch.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


def check(folder):
    def run(program, *arguments, succeeds=True):
        print("+", program, *arguments, flush=True)
        command = [scripts / program, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        if (done.returncode == 0) != succeeds or "Traceback" in done.stderr:
            sys.exit(f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}")
        return done.stdout + done.stderr

    def expect(text, output):
        if text not in output:
            sys.exit(f"expected {text!r} in:\n{output}")

    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, PROJECT], check=True)
    [wheel] = folder.glob("*.whl")
    venv.create(folder / "env", with_pip=True)
    scripts = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    run("python", "-m", "pip", "install", wheel)

    find = "from gensim.test.utils import datapath; print(datapath('lee_background.cor'))"
    run("gibbsvec", "train", run("python", "-c", find).strip(), "-o", "model", "--dim", "50")
    expect("coverage", run("gibbsvec", "evaluate", "model", "--benchmark", "wordsim-353"))
    (folder / "senses.csv").write_text("word,sense\nbank,river\nbank,money\n", encoding="utf-8")
    columns = ("--utterance", "word", "--meaning", "sense")
    expect('"ceiling"', run("gibbsvec", "ceiling", "senses.csv", *columns, "--json"))
    for command in (("compare", "topics", "-o", "report"), ("demo",)):
        expect("'probe' extra", run("gibbsvec", *command, succeeds=False))

    if sys.argv[1:]:
        run("python", "-m", "pip", "install", *sys.argv[1:])
    run("python", "-m", "pip", "install", f"{wheel}[probe]")
    expect("report.html", run("gibbsvec", "demo"))


with tempfile.TemporaryDirectory() as name:
    check(Path(name))
print("The wheel works.")
