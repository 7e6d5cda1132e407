import io

import openpyxl
import pytest

from dynamo_core.event import parse_event
from dynamo_core.intake import Upload, load_event, read_upload
from dynamo_core.paths import EXAMPLES

EVENT = """
name = "Mortar"
requirements = [{{ name = "All", at_most = 40, probability = 0.8 }}]
[factors]
{factors}
[outcomes.miss_m]
model = "{model}"
prior = {{ sd = {{ default = 1 }}, sigma = 1, sigma_weight = 4 }}
[decisions]
accept = {{ if_meets = 1, if_fails = -1 }}
reject = {{ if_meets = 0, if_fails = 0 }}
"""
FACTORS = 'shell = { levels = ["HE", "Smoke"] }\nrange_m = { range = [100, 5000] }'


@pytest.fixture
def mortar():
    """Builds a small event with no plan: by default `shell`, `range_m` and the outcome `miss_m`."""
    return lambda factors=FACTORS, model="lognormal": parse_event(EVENT.format(factors=factors, model=model))


@pytest.fixture
def read(mortar):
    def read(content, answers=None, event=None):
        upload = Upload("trials.csv", content.encode() if isinstance(content, str) else content)
        return read_upload(event or mortar(), upload, answers or {})

    return read


@pytest.fixture(scope="session")
def radar_event():
    return load_event(EXAMPLES / "radar" / "event.toml")


@pytest.fixture
def xlsx():
    def xlsx(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        content = io.BytesIO()
        book.save(content)
        return content.getvalue()

    return xlsx
