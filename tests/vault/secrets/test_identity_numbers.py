import pytest

from tests.fresh_python import run_python
from vault_tools.vault.secrets import identity_numbers


@pytest.mark.parametrize(
    "text",
    ["4539 1488" + " 0343 6468", "11010519" + "4912310021", "529.982" + ".247-26", "DNI 1234" + "5678A"],
)
def test_a_number_with_a_wrong_checksum_passes(text):
    assert list(identity_numbers.find(text)) == []


def test_a_chinese_id_is_found_whatever_its_county():
    assert len(list(identity_numbers.find("89999919" + "4912310021"))) == 1


def test_the_checksum_library_is_loaded_only_after_a_layout_has_matched():
    script = (
        "import sys; from vault_tools.vault.secrets.detection import find_secrets; "
        "find_secrets('On 2026-03-01, build 20260301T took 123456 ms.'); print('stdnum' in sys.modules)"
    )
    assert run_python(script).stdout == "False\n"
