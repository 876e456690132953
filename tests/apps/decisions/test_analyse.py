def test_results(owner_client, stored):
    url = f"/decisions/{stored.pk}/results/"
    assert "244.95" in owner_client.get(url).text
    assert "worth 107.32" in owner_client.get(f"{url}information/").text
    assert owner_client.get(f"{url}risk/").text.count('role="img"') == 2


def test_sensitivity_with_a_typed_range(owner_client, stored):
    def page(**query):
        return owner_client.get(f"/decisions/{stored.pk}/sensitivity/", query).text

    assert "At 64.7% the best choice flips" in page(input="probability-5")
    assert "stays the same from 10% to 60%" in page(input="probability-5", low="0,1", high="60%")
    assert "At 64.7%" in page(input="probability-5", low="300", high="400", range_of="payoff-5")
    assert "the best choice flips" in page(input="tolerance-0")
    assert 'value="2,500,000"' in page(input="payoff-5", high="2500000")
    refused = page(input="probability-5", low="many")
    assert 'value="many"' in refused
    assert "“many” is neither" in refused


def test_a_large_model_is_studied_by_a_job(owner_client, owner, stored, edit, monkeypatch):
    monkeypatch.setattr("apps.decisions.study.QUICK_STEPS", 0)
    url = f"/decisions/{stored.pk}/sensitivity/"
    assert "runs in the background" in owner_client.get(url).text
    owner_client.post(url, {"input": "probability-5"})
    result = owner.jobs.get().result_url
    assert "At 64.7% the best choice flips" in owner_client.get(result).text
    edit("delete", target=1)
    assert "64.7%" not in owner_client.get(result).text
