def test_a_window_and_a_trial_go_over_http_and_change_nothing(server):
    asked = {"files": ["orders.csv"], "sql": "SELECT sum(amount) FROM orders WHERE status = 'paid'"}
    sheet = server.post("/v1/sheet", json=asked).json()
    assert [row["number"] for row in sheet["rows"] if row["is_matched"]] == [2, 3]
    trial = server.post("/v1/sheet", json={"files": ["orders.csv"], "change": {"row": 4, "role": "hidden"}}).json()
    again = server.post("/v1/sheet", json={"files": [{"path": "orders.csv", "options": trial["options"]}]}).json()
    assert [each["tables"][0]["columns"][1]["sum"] for each in (sheet, trial, again)] == ["10.30", "0.30", "0.30"]
    assert server.sql("SELECT sum(amount) FROM orders", "orders.csv").json()["rows"] == [["10.30"]]


def test_a_window_that_is_too_large_or_a_path_outside_is_refused(server):
    assert server.post("/v1/sheet", json={"files": ["orders.csv"], "limit": 10**6}).status_code in (400, 422)
    assert server.post("/v1/sheet", json={"files": ["../orders.csv"]}).json()["error"]["code"] == "path_refused"
