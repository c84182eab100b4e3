"""The manual's links lead somewhere, and the commands that it shows exist."""

import functools
import re
import subprocess
import unittest

from program import BUILD, SOURCE

PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/**/*.md")])
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
SPAN = re.compile(r"`([^`]+)`")


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them of headings."""
    made = set()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.M):
        anchor = first = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in made:
            repeats += 1
            anchor = f"{first}-{repeats}"
        made.add(anchor)
    return made


def links(page):
    """Those that stay within the repository."""
    return [link for link in re.findall(r"\]\(([^)]+)\)", SPAN.sub("", prose(page))) if "://" not in link]


def destination(page, link):
    path = link.partition("#")[0]
    return (page.parent / path).resolve() if path else page


def leads_somewhere(page, link):
    target, anchor = destination(page, link), link.partition("#")[2]
    return target.exists() and (not anchor or anchor in anchors(target))


def code(page):
    """Each line of a shell's block, and each piece of code within a sentence."""
    for language, block in FENCED.findall(page.read_text()):
        if language == "sh":
            yield from re.sub(r"(^| )#.*", "", block.replace("\\\n", " "), flags=re.M).splitlines()
    yield from (" ".join(span.split()) for span in SPAN.findall(prose(page)))


def calls(page):
    """The words after `ocelli`, wherever that starts a command."""
    for line in code(page):
        for rest in re.findall(r"(?:^|[|&;(] ?|sudo |build/|exec (?:-T )?ocelli )ocelli ([^|&;)]*)", line):
            yield rest.split()


@functools.cache
def usage(*command):
    """A command's subcommands and flags, and whether it takes other arguments."""
    text = subprocess.check_output([BUILD / "ocelli", *command, "--help"], text=True)
    subcommands = re.findall(r"^  (\w\S*)", text.partition("\nSubcommands:")[2], re.M)
    flags = re.findall(r"--[\w-]+", " ".join(re.findall(r"^  (-\S+)", text, re.M)))
    return subcommands, flags, "\nPositionals:" in text


def unknown_words(words):
    command = ()
    while words and words[0] in usage(*command)[0]:
        command, words = (*command, words[0]), words[1:]
    _, flags, takes_arguments = usage(*command)
    if words and not takes_arguments and re.fullmatch(r"[a-z][\w-]*", words[0]):
        return words[:1]
    return [flag for flag in re.findall(r"(?<![\w-])--[\w-]+", " ".join(words)) if flag not in flags]


def every_flag(*command):
    subcommands, flags, _ = usage(*command)
    return set(flags).union(*(every_flag(*command, subcommand) for subcommand in subcommands))


def name(path):
    return str(path.relative_to(SOURCE))


class Manual(unittest.TestCase):
    maxDiff = None

    def test_every_link_leads_somewhere(self):
        self.assertEqual([(name(page), link) for page in PAGES for link in links(page)
                          if not leads_somewhere(page, link)], [])

    def test_the_index_lists_every_page(self):
        index = SOURCE / "docs/README.md"
        listed = {index, *(destination(index, link) for link in links(index))}
        self.assertEqual([name(page) for page in SOURCE.glob("docs/**/*.md") if page not in listed], [])

    def test_pages_that_other_files_name_exist(self):
        files = [file for folder in ("deploy", "examples", "pipeline", "proto", "scripts", "service", "tests")
                 for file in (SOURCE / folder).rglob("*") if file.is_file()]
        named = {(file, link) for file in files
                 for link in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text("latin-1"))}
        self.assertTrue(named)
        self.assertEqual([(name(file), link) for file, link in named
                          if not leads_somewhere(SOURCE / "README.md", link)], [])

    def test_every_command_exists_with_its_flags(self):
        shown = [(page, words) for page in PAGES for words in calls(page)]
        self.assertTrue(shown)
        self.assertEqual([(name(page), " ".join(words), unknown) for page, words in shown
                          if (unknown := unknown_words(words))], [])

    def test_a_flag_named_alone_belongs_to_a_command(self):
        of_other_programs = {"--no-hooks"}
        known = every_flag() | of_other_programs
        self.assertEqual([(name(page), piece) for page in PAGES for piece in code(page)
                          if (flag := re.match(r"--[\w-]+", piece)) and flag[0] not in known], [])

    def test_the_check_of_commands_finds_mistakes(self):
        self.assertEqual(unknown_words("cameras add door URI --user admin".split()), [])
        self.assertEqual(unknown_words("cameras add door URI --follow".split()), ["--follow"])
        self.assertEqual(unknown_words("cameras create door".split()), ["create"])


if __name__ == "__main__":
    unittest.main()
