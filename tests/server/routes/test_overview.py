def test_the_drive_is_listed_searched_and_paged(start, project, wait_for):
    server = start(root=project / "sample_data/drive/docs", flags=["--collection"])

    def names(**filters):
        page = server.get("/v1/collection", params=filters).json()
        return not page["indexing"] and (page["count"], [table["name"] for table in page["tables"]])

    assert wait_for(names) == (4, ["trips 2026", "sales_all", "shops", "Book1"])
    assert (names(query="warranty"), names(folder="Shops")) == ((1, ["Book1"]), (1, ["shops"]))
    assert names(offset=1, limit=2) == (4, ["sales_all", "shops"])
    assert server.get("/v1/collection", params={"folder": "../.."}).json()["error"]["code"] == "path_refused"


def test_a_server_without_a_collection_lists_nothing(server):
    assert server.get("/v1/collection").json()["error"]["code"] == "not_configured"
