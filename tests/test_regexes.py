import pickle
import re
import subprocess
import sys

from loopwarden.regexes import regex

# In a process of its own, so that it sees each constant being made.
COMPILE_EACH_AT_ONCE = """
import importlib, pkgutil, re, loopwarden.regexes
loopwarden.regexes.regex = re.compile
for module in pkgutil.walk_packages(loopwarden.__path__, "loopwarden."):
    if not module.name.endswith("__main__") and not module.name.startswith("loopwarden.adapters"):
        importlib.import_module(module.name)
"""


def test_every_regex_compiles():
    subprocess.run([sys.executable, "-W", "error::FutureWarning", "-c", COMPILE_EACH_AT_ONCE], check=True)


def test_a_regex_keeps_its_flags_in_use_and_in_a_checkpoint():
    word = regex("a+", re.IGNORECASE)
    assert word.findall("aA b A") == word.findall("aA b A") == ["aA", "A"]
    assert pickle.loads(pickle.dumps(word)) == re.compile("a+", re.IGNORECASE)
