"""A small labelling set, and a scripted model that invents labels until it is told them."""

import re

from tests.support.model_server import prompt_of

LABELS = ("billing", "delivery", "account")
_UNTOLD = {
    1: "Payments",
    2: "The label is **Shipping Issue**, since it is about a parcel.",
    4: "Billing!",
}
_UNTOLD |= {5: "This one goes to delivery.", 7: "Payments", 8: "", 9: "Shipping [/b]", 10: "Payments"}


def write_mails(folder, count=12):
    rows = (f"Sort mail {n}.,{LABELS[n % 3]}\n" for n in range(1, count + 1))
    (folder / "mails.csv").write_text("prompt,answer\n" + "".join(rows))
    return str(folder / "mails.csv")


def sorter(body):
    """Untold, it fails mails 1, 2, 4, 5, 7, 8, 9 and 10. Told the labels, it fails only mail 3."""
    prompt = prompt_of(body)
    number = int(re.search(r"mail (\d+)", prompt)[1])
    if "delivery" in prompt:
        return "account" if number == 3 else LABELS[number % 3]
    return _UNTOLD.get(number, LABELS[number % 3])
