"""How much flash a function takes, with all the code and constants that it refers to."""

import re
from collections import defaultdict
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

# What a program has once, however many functions use it.
SHARED = re.compile(r"panic|_fail|ndkernel_rt6kernel5entry")
# A section, and the position in it of one of the constants that the linker may merge.
Piece = tuple[int, int]


class ObjectFile:
    """An object file that has a section for each function and each constant."""

    def __init__(self, path: Path) -> None:
        self.names: dict[int, str] = {}
        self.sizes: dict[Piece, int] = {}
        self.uses: dict[int, set[Piece]] = defaultdict(set)
        with path.open("rb") as file:
            sections = list(ELFFile(file).iter_sections())
            table = next(s for s in sections if isinstance(s, SymbolTableSection))
            symbols = list(table.iter_symbols())
            for number, section in enumerate(sections):
                if section.name.startswith((".text", ".rodata")):
                    self.names[number] = section.name
                    self.sizes[number, 0] = section["sh_size"]
            for section in sections:
                if not isinstance(section, RelocationSection):
                    continue
                for relocation in section.iter_relocations():
                    symbol = symbols[relocation["r_info_sym"]]
                    if (home := symbol["st_shndx"]) not in self.names:
                        continue
                    piece = (home, 0)
                    if sections[home]["sh_flags"] & SH_FLAGS.SHF_MERGE:
                        piece = (home, 1 + symbol["st_value"])
                        self.sizes[piece] = symbol["st_size"] or sections[home]["sh_entsize"]
                    self.uses[section["sh_info"]].add(piece)

    def bytes_of(self, function: str) -> int | None:
        """`function` is a pattern for its section's name. None if it was merged into a twin."""
        pending = [(number, 0) for number, name in self.names.items() if re.search(function, name)]
        reached: set[Piece] = set()
        while pending:
            piece = pending.pop()
            if piece not in reached and not SHARED.search(self.names[piece[0]]):
                reached.add(piece)
                pending += self.uses[piece[0]]
        return sum(self.sizes[piece] for piece in reached) or None
