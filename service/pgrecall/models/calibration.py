"""Finds a model's scale, because a cosine of 0.7 is a close match for one model and noise for another."""

from typing import NamedTuple

import numpy as np

from pgrecall.errors import ModelUnavailable
from pgrecall.models.embedder import Embedder

# Each question is answered by its own line and has nothing to do with any other.
_PAIRS = (
    ("Where do we keep the spare keys?", "The extra set hangs on a hook behind the pantry door."),
    ("When is the product launch?", "We ship version two to customers on the ninth of October."),
    ("What is Noor allergic to?", "Noor cannot eat peanuts or shellfish, and carries an injector."),
    (
        "How do I reset my password?",
        "Open the account page and choose Forgot password to get a link by mail.",
    ),
    ("Which instrument does he play?", "I picked the cello up again after ten years and joined a quartet."),
    ("Why was the flight cancelled?", "A snowstorm closed the airport, so nothing took off all day."),
    ("How much is the rent?", "The landlord charges 1,400 a month for the flat, heating included."),
    ("What breed is her dog?", "We adopted Biscuit, a three-year-old beagle, from the shelter."),
    ("Who approves expense reports?", "Receipts go to the finance lead, who signs off on reimbursements."),
    ("What caused the outage?", "The site went down because an expired certificate broke the load balancer."),
    ("How long should the dough rise?", "Leave the bread covered in a warm place for about two hours."),
    ("Where did she go to university?", "I studied civil engineering in Porto and graduated with honours."),
    (
        "What did the doctor say about my knee?",
        "The scan shows a torn ligament; six weeks of physiotherapy should do.",
    ),
    ("Which team won the final?", "The Falcons took the championship three to one after extra time."),
    ("How often should I water the fern?", "Keep its soil damp, which in summer means twice a week."),
    ("What are we reading for book club?", "This month's novel is a mystery set in a lighthouse."),
    ("What is wrong with the car?", "The mechanic found a worn clutch and a leak in the radiator."),
    ("When does the contract expire?", "Our agreement with the supplier runs until the end of next June."),
    ("What language is he learning?", "I take Korean lessons on Tuesday evenings and can read menus now."),
    ("Which database did we choose?", "After the trial we settled on Postgres for storing orders."),
    ("What colour will the kitchen be?", "We are painting the walls sage green and the cupboards white."),
    ("How is her marathon training going?", "I ran thirty kilometres on Sunday, my longest run so far."),
    ("Who is getting married?", "My cousin Ines and her partner have set their wedding for spring."),
    ("What is the refund policy?", "Customers can return any item within thirty days for their money back."),
)


# MiniLM puts a question and its answer 0.4 of the way from unrelated to identical, and E5 0.3. A model that
# does worse on these pairs must not make noise look like a match.
_NARROWEST_GAP = 0.3


class Calibration(NamedTuple):
    unrelated: float
    related: float


async def calibrate(embedder: Embedder) -> Calibration:
    questions = await embedder.embed_queries([question for question, _ in _PAIRS])
    answers = await embedder.embed_passages([answer for _, answer in _PAIRS])
    if any(vector is None for vector in (*questions, *answers)):
        raise ModelUnavailable(f"The embedding model {embedder.spec.name} refuses ordinary sentences.")
    cosines = np.array(questions) @ np.array(answers).T
    own = np.eye(len(_PAIRS), dtype=bool)
    unrelated = min(float(cosines[~own].mean()), 0.999)
    return Calibration(unrelated, max(float(cosines[own].mean()), unrelated + _NARROWEST_GAP * (1 - unrelated)))
