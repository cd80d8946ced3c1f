"""Short sources, with claims about them."""

from tasksets.builtin.parts.claims import Claim, Source, figure, paired
from tasksets.builtin.parts.names import WEEKDAYS, people, towns
from tasksets.builtin.parts.seeded_random import SeededRandom


def cup_final(d: SeededRandom) -> Source:
    winner, loser = towns(d, 2)
    star, referee = people(d, 2)
    high, low, points = d.numbers((81, 104), (58, 77), (21, 36))
    return Source(
        f"{winner} beat {loser} by {high} points to {low} in the basketball final. {star} scored {points} of "
        f"the winners' points, and {referee} was the referee.",
        (
            Claim("The final was won by {}.", winner, loser),
            figure(d, f"{star} scored {{}} points.", points),
            Claim("The referee was {}.", referee, star),
        ),
        (
            figure(d, "The winning margin was {} points.", high - low),
            figure(d, "The two teams scored {} points together.", high + low),
        ),
        Claim("The team that lost the final was {}.", loser, winner),
        f"The final was watched by {d.between(600, 990)} people.",
    )


def hotel_night(d: SeededRandom) -> Source:
    manager, porter = people(d, 2)
    floors, each, taken = d.numbers((5, 9), (14, 26), (41, 62))
    return Source(
        f"The Quay Hotel has {floors} floors with {each} rooms on each. Last night {taken} rooms were taken, "
        f"each by two guests. {manager} manages the hotel and {porter} is the night porter.",
        (
            figure(d, "Last night {} rooms were taken.", taken),
            Claim("The hotel's manager is {}.", manager, porter),
            figure(d, "The hotel has {} floors.", floors),
        ),
        (
            figure(d, "The hotel has {} rooms.", floors * each),
            figure(d, "The hotel had {} guests last night.", taken * 2),
        ),
        figure(d, "Guests occupied {} of the rooms last night.", taken),
        f"A room costs ${d.between(70, 140)} a night.",
    )


def seed_trial(d: SeededRandom) -> Source:
    grower, checker = people(d, 2)
    sown, sprouted, trays, days = d.numbers((20, 40), (70, 95), (5, 8), (9, 21))
    return Source(
        f"{grower} sowed {trays} trays with {sown} bean seeds each. After {days} days, {checker} counted "
        f"{sprouted} sprouts. The other seeds had failed.",
        (
            figure(d, "The count found {} sprouts.", sprouted),
            Claim("The seeds were sown by {}.", grower, checker),
            figure(d, "The sprouts were counted after {} days.", days),
        ),
        (
            figure(d, "In all, {} seeds were sown.", sown * trays),
            figure(d, "The number of failed seeds was {}.", sown * trays - sprouted),
        ),
        Claim("The number of sprouts was {} than 100.", "less", "more"),
        f"The trays were kept at {d.between(16, 24)} degrees.",
    )


def parcel_order(d: SeededRandom) -> Source:
    buyer = people(d, 1)[0]
    origin, home = towns(d, 2)
    sent, came = d.sample(WEEKDAYS, 2)
    lamps, price, postage = d.numbers((4, 9), (22, 58), (8, 19))
    return Source(
        f"{buyer} ordered {lamps} lamps at ${price} each and paid ${postage} more for postage. The parcel "
        f"left {origin} on a {sent} and reached {home} the following {came}.",
        (
            Claim("The parcel arrived on a {}.", came, sent),
            figure(d, "Postage cost ${}.", postage),
            Claim("The parcel was sent from {}.", origin, home),
        ),
        (
            figure(d, "The lamps cost ${} before postage.", lamps * price),
            figure(d, "With postage the order cost ${}.", lamps * price + postage),
        ),
        Claim("The day of delivery was a {}.", came, sent),
        f"The parcel weighed {d.between(5, 18)} kg.",
    )


def composer_life(d: SeededRandom) -> Source:
    composer, teacher = people(d, 2)
    birthplace, city = towns(d, 2)
    born, moved, songs, dances = d.numbers((1810, 1880), (17, 29), (42, 88), (12, 35))
    return Source(
        f"{composer} was born in {birthplace} in {born} and moved to {city} in {born + moved} to study with "
        f"{teacher}. The composer's complete works are {songs} songs and {dances} dances.",
        (
            Claim(f"{composer} was born in the town of {{}}.", birthplace, city),
            figure(d, "The composer wrote {} dances.", dances),
            Claim(f"The move to {city} took place in {{}}.", born + moved, born + moved + d.between(2, 9)),
        ),
        (
            figure(d, "The composer left {} works in all.", songs + dances),
            figure(d, "There are {} more songs than dances.", songs - dances),
        ),
        Claim("The composer's birthplace was {}.", birthplace, city),
        f"{composer} died in {born + d.between(55, 80)}.",
    )


make = paired((cup_final, hotel_night, seed_trial, parcel_order, composer_life))
