from my_planner import plan


def test_my_planner_is_optimal(guarantees):
    guarantees.verify("modi.corollary14", use={"planner": plan})


def test_my_planner_got_no_worse(guarantees):
    guarantees.compare("baseline.json", "modi.corollary14", use={"planner": plan})
