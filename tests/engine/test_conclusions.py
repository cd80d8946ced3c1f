import pytest

from core.text.working import conclusion

ESSAY = "The answer is simple: light.\n\n" + "Blue light scatters more than red does. " * 10
RECIPE = "Step 1: Boil the water\nUse a kettle.\n\nStep 2: Pour\nWait a little."


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("6 * 7 = 42. The answer is 42.", "42"),
        ("6 boxes * 7 = 42 eggs. So there are 42 eggs.", "So there are 42 eggs."),
        ("3 + 4 = 7\n\nSo:\nx = 7\ny = 5\n\nI hope this helps.", "So:\nx = 7\ny = 5"),
        ("Step 1: Look\nIt is red.\n\nStep 2: Give the answer\nRed.", "Red."),
        ("A = 0\nB = 3", "A = 0\nB = 3"),
        (ESSAY, ESSAY),
        (RECIPE, RECIPE),
    ],
)
def test_only_working_is_left_out_of_the_answer(reply, answer):
    assert conclusion(reply) == answer


async def test_code_is_neither_cut_nor_corrected(scripted):
    code = "Here:\n```python\ntotal = 1 + 2\ntotal = 5\nassert 1 + 1 == 2\n```"
    assert (await scripted.run("auto", [code], prompt="Write some Python.")).info.answer == code
