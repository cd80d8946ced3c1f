"""Word problems with large numbers."""

from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.story import (
    Aside,
    Ask,
    Story,
    completing_multiple,
    leaving_multiple,
    word_problems,
)


def warehouse(d: SeededRandom) -> Story:
    crates, each, sold, back, shops = d.numbers((214, 897), (124, 486), (3100, 9800), (210, 980), (12, 48))
    left = crates * each - sold
    back = completing_multiple(left, back, shops)
    yield Aside(f"The warehouse has {d.between(110, 340)} shelves.")
    yield f"A warehouse receives {crates} crates with {each} tiles in each."
    yield Ask(1, "How many tiles does it receive?", crates * each)
    yield f"It sells {sold} of the tiles."
    yield Ask(2, "How many tiles are left?", left)
    yield f"Customers then return {back} tiles."
    yield Ask(3, "How many tiles does it have now?", left + back)
    yield f"All its tiles are then shared equally among {shops} shops."
    yield Ask(4, "How many tiles does each shop get?", (left + back) // shops)


def concert(d: SeededRandom) -> Story:
    early, late, price, rent, band = d.numbers(
        (1200, 4800), (510, 2900), (104, 189), (21000, 68000), (9000, 39000)
    )
    takings = (early + late) * price
    yield Aside(f"The concert lasts {d.between(105, 190)} minutes.")
    yield f"A concert sold {early} tickets online and {late} at the door."
    yield Ask(1, "How many tickets were sold?", early + late)
    yield f"Every ticket cost ${price}."
    yield Ask(2, "How many dollars did the tickets bring in?", takings)
    yield f"Renting the hall cost ${rent}."
    yield Ask(3, "How many dollars remain after the rent?", takings - rent)
    yield f"The band was paid ${band}."
    yield Ask(4, "How many dollars remain after both costs?", takings - rent - band)


def two_presses(d: SeededRandom) -> Story:
    old, hours, new, more, spoiled = d.numbers((310, 890), (112, 260), (910, 1480), (104, 190), (1100, 8900))
    total = old * hours + new * more
    yield Aside(f"The print shop employs {d.between(102, 180)} people.")
    yield f"An old press prints {old} pages an hour and runs for {hours} hours."
    yield Ask(1, "How many pages does it print?", old * hours)
    yield f"A new press prints {new} pages an hour and runs for {more} hours."
    yield Ask(3, "How many pages do the two presses print together?", total)
    yield f"Of all these pages, {spoiled} are spoiled."
    yield Ask(4, "How many good pages are there?", total - spoiled)


def reservoir(d: SeededRandom) -> Story:
    start, rate, minutes, rain, drawn = d.numbers(
        (410000, 960000), (215, 890), (115, 395), (11000, 48000), (5100, 29000)
    )
    left = start - rate * minutes
    yield Aside(f"The reservoir is {d.between(120, 480)} metres long.")
    yield f"A reservoir holds {start} litres. A pump takes out {rate} litres a minute for {minutes} minutes."
    yield Ask(2, "How many litres remain?", left)
    yield f"Rain then adds {rain} litres."
    yield Ask(3, "How many litres does it hold now?", left + rain)
    yield f"Later a farm draws off {drawn} litres."
    yield Ask(4, "How many litres are left at the end?", left + rain - drawn)


def orchard(d: SeededRandom) -> Story:
    picked, bruised, box, price, haulage = d.numbers(
        (120000, 480000), (2100, 9700), (104, 160), (21, 68), (1200, 7900)
    )
    bruised = leaving_multiple(picked, bruised, box)
    boxes = (picked - bruised) // box
    yield Aside(f"The orchard has {d.between(1100, 3900)} trees.")
    yield f"An orchard picks {picked} apples and throws away {bruised} bruised ones."
    yield Ask(1, "How many apples are kept?", picked - bruised)
    yield f"The rest are packed in boxes of {box}."
    yield Ask(2, "How many boxes are filled?", boxes)
    yield f"Each box sells for ${price}."
    yield Ask(3, "How many dollars do the boxes sell for in all?", boxes * price)
    yield f"Haulage costs ${haulage} in total."
    yield Ask(4, "How many dollars are left after haulage?", boxes * price - haulage)


def instalments(d: SeededRandom) -> Story:
    deposit, monthly, months, fee, saved = d.numbers(
        (11000, 48000), (615, 1890), (108, 240), (410, 1900), (9100, 38000)
    )
    paid = deposit + monthly * months
    yield Aside(f"The boat weighs {d.between(4100, 9800)} kilograms.")
    yield f"Rosa buys a boat with a deposit of ${deposit} and {months} monthly payments of ${monthly}."
    yield Ask(2, "How many dollars does she pay in all?", paid)
    yield f"She also pays a one-off fee of ${fee}."
    yield Ask(3, "How many dollars does she pay altogether?", paid + fee)
    yield f"Paying cash would have cost ${paid + fee - saved} with no fee."
    yield Ask(4, "How many dollars more than the cash price does she pay?", saved)


def solar_farm(d: SeededRandom) -> Story:
    rows, each, faulty, watts, used = d.numbers((104, 186), (23, 58), (110, 480), (215, 410), (21000, 88000))
    working = rows * each - faulty
    yield Aside(f"The fence around it is {d.between(1200, 4900)} metres long.")
    yield f"A solar farm has {rows} rows of {each} panels."
    yield Ask(1, "How many panels are there?", rows * each)
    yield f"Of these, {faulty} panels are broken."
    yield Ask(2, "How many panels work?", working)
    yield f"Each working panel gives {watts} watts."
    yield Ask(3, "How many watts does the farm give?", working * watts)
    yield f"The farm itself uses {used} watts."
    yield Ask(4, "How many watts are left to sell?", working * watts - used)


def three_towns(d: SeededRandom) -> Story:
    first, times, fewer = d.numbers((2150, 9870), (13, 38), (3100, 19000))
    second = first * times
    yield Aside(f"The road to Alder is {d.between(105, 390)} kilometres long.")
    yield f"Alder has {first} residents, and Birchley has {times} times as many."
    yield Ask(1, "How many residents has Birchley?", second)
    yield f"Corve has {fewer} fewer residents than Birchley."
    yield Ask(2, "How many people live in Corve?", second - fewer)
    yield "Nobody lives in more than one town."
    yield Ask(4, "How many people live in the three towns together?", first + 2 * second - fewer)


def charity(d: SeededRandom) -> Story:
    schools, share, spent, books, price = d.numbers((112, 186), (2150, 5290), (210, 690), (21, 48), (12, 29))
    yield Aside(f"The charity has {d.between(1050, 4900)} members.")
    yield f"A charity splits ${schools * share} equally among {schools} schools."
    yield Ask(1, "How many dollars does each school get?", share)
    yield f"One school spends ${spent} of its share on paint."
    yield Ask(2, "How many dollars has that school left?", share - spent)
    yield f"It then buys {books} books at ${price} each."
    yield Ask(4, "How many dollars has that school left now?", share - spent - books * price)


def election(d: SeededRandom) -> Story:
    hundreds, percent, postal, void = d.numbers((1210, 8970), (37, 83), (3100, 19000), (210, 1900))
    voted = hundreds * percent
    winner = d.between(voted * 55 // 100, voted * 7 // 10)
    yield Aside(f"There are {d.between(110, 420)} polling stations.")
    yield f"A city has {hundreds * 100} voters, and {percent}% of them vote in person."
    yield Ask(1, "How many vote in person?", voted)
    yield f"Another {postal} vote by post."
    yield Ask(2, "How many votes are cast?", voted + postal)
    yield f"Of all the votes, {void} are invalid."
    yield Ask(3, "How many votes are valid?", voted + postal - void)
    yield f"The mayor gets {winner} of the valid votes."
    yield Ask(4, "How many valid votes go to other candidates?", voted + postal - void - winner)


make = word_problems(
    warehouse, concert, two_presses, reservoir, orchard,
    instalments, solar_farm, three_towns, charity, election,
)  # fmt: skip
