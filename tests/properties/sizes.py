"""Events, tables and workbooks of any size. Their trials are simulated."""

import io
import json
import zipfile

import numpy as np
import pandas as pd

from dynamo_core.intake import Upload, read_definition

PRIORS = {
    "normal": "{ sd = { default = 1 }, sigma = 1, sigma_weight = 4 }",
    "logistic": "{ sd = { default = 1 } }",
    "bernoulli": "{ a = 2, b = 1 }",
    "exponential": "{ mean = 1, weight = 3 }",
}


def toml(model="normal", factors=1, levels=2, outcomes=1, cases=1, decisions=2, plans=0, terms=None, more=""):
    """With no `levels`, the factors are numbers. Each case fixes the first two, where the model reads them."""
    factors *= model in ("normal", "logistic")
    kind = f"levels = {list(range(levels))}" if levels else "range = [0, 400]"
    lines = ['name = "Large"', more, "[utility]", 'roll_up = "mean"', "[costs]", "per_trial = 1e-5"]
    lines += [f"[factors.f{at}]\n{kind}" for at in range(factors)]
    listed = "" if terms is None else f"terms = {json.dumps(terms)}"
    lines += [f'[outcomes.y{at}]\nmodel = "{model}"\nprior = {PRIORS[model]}\n{listed}' for at in range(outcomes)]
    for at in range(max(cases, outcomes)):
        settings = divmod(at, levels or 20)[::-1][:factors]
        where = ", ".join(f"f{place} = {setting % (levels or 400)}" for place, setting in enumerate(settings))
        bound = "at_most = 1" if model in ("normal", "exponential") else ""
        lines += [f'[[requirements]]\nname = "{at}"\noutcome = "y{at % outcomes}"\nprobability = 0.6\n{bound}']
        lines += [f"where = {{ {where} }}"]
    lines += [f"[decisions.d{at}]\nif_meets = {at**0.8}\nif_fails = {-at}" for at in range(decisions)]
    lines += [f'[plans.p{at}]\nfile = "plan.csv"' for at in range(plans)]
    return "\n".join(lines)


def table(factors, rows, days=1, levels=2, outcomes=0, seed=0):
    rng = np.random.default_rng(seed)
    columns = {"day": np.arange(rows) * days // rows + 1}
    for at in range(factors):
        columns[f"f{at}"] = rng.integers(levels, size=rows) if levels else rng.uniform(0, 400, rows).round(2)
    columns |= {f"y{at}": rng.normal(size=rows).round(4) for at in range(outcomes)}
    return pd.DataFrame(columns).to_csv(index=False).encode()


def event(days=2, rows=20, **sizes):
    """`days` and `rows` are those of each plan."""
    plan = table(sizes.get("factors", 1), rows, days, sizes.get("levels", 2))
    return read_definition(Upload("event.toml", toml(**sizes).encode()), [Upload("plan.csv", plan)])


def workbook(corner="B2", sheets=1):
    import openpyxl

    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active[corner] = "y0", 1
    for _ in range(sheets - 1):
        book.create_sheet()
    book.save(content)
    return content.getvalue()


def zipped(size):
    """Its directory says that its one member unpacks to `size` bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("part", b"")
        archive.filelist[-1].file_size = size
    return content.getvalue()
