"""The small project that the front ends are tried on."""

FEE = "bank/fees.py::fee"
BANK = {
    "bank/__init__.py": "",
    "bank/fees.py": "def fee(amount):\n    return amount // 100\n",
    "bank/transfer.py": "from bank.fees import fee\n\n\ndef send(amount):\n    return amount + fee(amount)\n",
    "tests/test_transfer.py": "from bank.transfer import send\n\n\ndef test_send():\n    assert send(100) > 100\n",
}
HIGHER_FEE = {"bank/fees.py": BANK["bank/fees.py"].replace("100", "50")}
RENAMED_FEE = {"bank/fees.py": BANK["bank/fees.py"].replace("def fee", "def charge")}
