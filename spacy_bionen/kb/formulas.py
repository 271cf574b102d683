"""Symbols, ions and the formulas of inorganic compounds, which MeSH mostly spells out."""

import re
from collections.abc import Iterator
from math import lcm


def _rows(text: str) -> list[list[str]]:
    return [row.split() for row in text.split(",")]


# A symbol, its name, and the charges that it takes as an ion, the usual one first.
_ELEMENTS = _rows("""
    H hydrogen 1, He helium, Li lithium 1, Be beryllium 2, B boron, C carbon, N nitrogen, O oxygen,
    F fluorine, Ne neon, Na sodium 1, Mg magnesium 2, Al aluminum 3, Si silicon, P phosphorus,
    S sulfur, Cl chlorine, Ar argon, K potassium 1, Ca calcium 2, Ti titanium 4, V vanadium 5,
    Cr chromium 3 6, Mn manganese 2 3, Fe iron 3 2, Co cobalt 2 3, Ni nickel 2, Cu copper 2 1,
    Zn zinc 2, Ga gallium 3, Ge germanium, As arsenic 3 5, Se selenium, Br bromine, Kr krypton,
    Rb rubidium 1, Sr strontium 2, Y yttrium 3, Zr zirconium 4, Nb niobium, Mo molybdenum,
    Tc technetium, Ru ruthenium 3 2, Rh rhodium 3, Pd palladium 2, Ag silver 1, Cd cadmium 2,
    In indium 3, Sn tin 2 4, Sb antimony 3, Te tellurium, I iodine, Xe xenon, Cs cesium 1,
    Ba barium 2, La lanthanum 3, Ce cerium 3 4, Eu europium 3, Gd gadolinium 3, Tb terbium 3,
    Yb ytterbium 3, Lu lutetium 3, Ta tantalum, W tungsten, Os osmium, Ir iridium, Pt platinum 2 4,
    Au gold 3 1, Hg mercury 2, Tl thallium 1, Pb lead 2, Bi bismuth 3, Rn radon, Ra radium,
    U uranium, Pu plutonium
""")
# Cations whose names fix their charge.
_CATIONS = _rows("""
    NH4 ammonium 1, Fe ferrous 2, Fe ferric 3, Cu cuprous 1, Cu cupric 2, Hg mercuric 2,
    Co cobaltous 2, Sn stannous 2, Sn stannic 4, Cr chromic 3, Ce ceric 4
""")
_ANIONS = _rows("""
    F fluoride 1, Cl chloride 1, Br bromide 1, I iodide 1, O oxide 2, S sulfide 2, Se selenide 2,
    Te telluride 2, OH hydroxide 1, CN cyanide 1, SCN thiocyanate 1, N3 azide 1, NO3 nitrate 1,
    NO2 nitrite 1, SO4 sulfate 2, SO3 sulfite 2, HSO3 bisulfite 1, HS bisulfide 1,
    S2O3 thiosulfate 2, CO3 carbonate 2, HCO3 bicarbonate 1, PO4 phosphate 3, ClO hypochlorite 1,
    ClO3 chlorate 1, ClO4 perchlorate 1, BrO3 bromate 1, IO4 periodate 1, MnO4 permanganate 1,
    CrO4 chromate 2, Cr2O7 dichromate 2, SeO3 selenite 2, SeO4 selenate 2, AsO2 arsenite 1,
    VO4 vanadate 3, BH4 borohydride 1, ONOO peroxynitrite 1, O2 superoxide 1
""")
_COUNTS = {"mon": "", "di": "2", "tri": "3", "tetra": "4", "tetr": "4", "hexa": "6"}
# Names that no rule gives.
_TRIVIAL = _rows("""
    H2O water, D2O deuterium oxide, O2 oxygen, N2 nitrogen, H2 hydrogen, Cl2 chlorine, O3 ozone,
    H2O2 hydrogen peroxide, NH3 ammonia, CH4 methane, NO nitric oxide, N2O nitrous oxide,
    CHCl3 chloroform, CH2Cl2 methylene chloride, MeOH methanol, CH3OH methanol, EtOH ethanol,
    CH3CN acetonitrile, HCHO formaldehyde, CH3COOH acetic acid, HCl hydrochloric acid,
    HF hydrofluoric acid, HBr hydrobromic acid, H2SO4 sulfuric acid, HNO3 nitric acid,
    H3PO4 phosphoric acid, H3BO3 boric acid, HClO4 perchloric acid, HOCl hypochlorous acid,
    As2O3 arsenic trioxide, Fe3O4 ferrosoferric oxide, KH2PO4 potassium phosphate,
    K2HPO4 potassium phosphate, NaH2PO4 sodium phosphate, Na2HPO4 sodium phosphate
""")


def named_formulas() -> Iterator[tuple[str, str]]:
    """`(name, formula)` pairs. Many name no real compound: keep those that a vocabulary has."""
    for formula, *name_words in _TRIVIAL:
        yield " ".join(name_words), formula
    for anion, name, charge in _ANIONS:
        yield name, _ion(anion, charge, "-")
    for symbol, name, *charges in _ELEMENTS:
        yield name, symbol
        for anion, anion_name, _ in _ANIONS[:6]:
            for prefix, count in _COUNTS.items():
                yield f"{name} {prefix}{anion_name}", f"{symbol}{anion}{count}"
        yield from ((name, _ion(symbol, charge, "+")) for charge in charges)
    for cation, name, *charges in _ELEMENTS + _CATIONS:
        for anion, anion_name, anion_charge in _ANIONS if charges else []:
            total = lcm(int(charges[0]), int(anion_charge))
            salt = _times(cation, total // int(charges[0]))
            yield f"{name} {anion_name}", salt + _times(anion, total // int(anion_charge))
    yield "ammonium", "NH4+"


def _ion(formula: str, charge: str, sign: str) -> str:
    return formula + charge.replace("1", "") + sign


def _times(group: str, count: int) -> str:
    if count == 1:
        return group
    return f"{group}{count}" if re.fullmatch("[A-Z][a-z]?", group) else f"({group}){count}"
