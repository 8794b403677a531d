"""A model-written classification like an official one: four levels, codes, and names of ten words."""

from htc_core import Dataset, Document, Taxonomy
from htc_core.domain.taxonomy import lineage
from tests.support import PLANTED, planted_documents

# A code's parent is the code without its last digit.
NAMES = {
    "2": "Professionals who plan, design and advise on the work of others",
    "21": "Professionals in the natural sciences, mathematics and engineering",
    "214": "Professionals in engineering, other than those in electrical technology",
    "2141": "Engineers who plan industrial production and the layout of factories",
    "2142": "Engineers who design bridges, roads, harbours and other civil works",
    "2149": "Engineers and related professionals that are not classified elsewhere",
    "216": "Professionals in architecture, town planning, surveying and design",
    "2161": "Architects of houses, offices and other public or private buildings",
    "2162": "Architects of parks, gardens and other open or planted spaces",
    "25": "Professionals in information and communications technology",
    "251": "Developers and analysts of software and of its applications",
    "2511": "Analysts of computer systems and of their users' requirements",
    "2512": "Developers of software for computers, telephones and other devices",
    "4": "Clerical workers who record, store and look up information",
    "42": "Clerks who deal with customers in person or by telephone",
    "421": "Cashiers in banks, collectors of money and related clerks",
    "4211": "Cashiers at the counters of banks and of post offices",
    "4214": "Collectors of overdue debts and controllers of customers' credit",
    "422": "Clerks who give information to clients and take their requests",
    "4225": "Clerks at enquiry desks in stations, offices and public buildings",
    "4226": "Receptionists, other than those in hotels and medical practices",
    "9": "Workers in simple and routine tasks that need few tools",
    "91": "Cleaners and helpers in homes, hotels, offices and vehicles",
    "911": "Cleaners and helpers who work indoors for households or firms",
    "9111": "Cleaners and helpers in private households, living in or out",
    "9112": "Cleaners and helpers in offices, hotels and other establishments",
}
PATHS = {code: tuple(NAMES["".join(digits)] for digits in lineage(code)) for code in NAMES}
TREE = Taxonomy(PATHS.values(), codes={path: code for code, path in PATHS.items()})
# The planted word that decides each leaf. The other leaves have no texts.
WORDS = {
    "2141": "apricot",
    "2142": "walrus",
    "2512": "violin",
    "4214": "glacier",
    "4225": "lantern",
    "9112": "meteor",
}
# The model answers 4214 for it, though the text also has the word of its gold label.
MISTAKE = Document("the glacier was in there with a glacier and the lantern glacier", (PATHS["4225"],))


def documents(count, seed=0, most_paths=1):
    leaves = {word: PATHS[code] for code, word in WORDS.items()}
    return [
        Document(document.text, tuple(leaves[PLANTED[path]] for path in document.labels))
        for document in planted_documents(count, seed, most_paths)
    ]


def dataset(some):
    return Dataset("occupations", some, TREE, TREE)
