"""/healthz says that the process lives, and /readyz that it has read the cluster."""

from lab.objects import billing_item


def test_a_working_operator_answers_both_and_nothing_else(lab):
    operator = lab.start_operator()

    assert [operator.probe(path) for path in ("/healthz", "/readyz", "/no-such-page")] == [200, 200, 404]


def test_it_is_alive_but_not_ready_until_it_is_let_into_the_api_server(lab):
    token_file = lab.folder / "token"
    token_file.write_text("not-yet-valid")
    kubeconfig = lab.cluster.write_kubeconfig(lab.folder / "kubeconfig", {"tokenFile": str(token_file)})
    operator = lab.spawn_operator(kubeconfig=kubeconfig)

    lab.wait_equal("/healthz", lambda: operator.probe("/healthz"), 200)
    assert operator.probe("/readyz") == 503

    token_file.write_text(lab.cluster.operator_token)
    operator.wait_ready()


def test_without_prometheus_it_is_ready_and_writes_its_objects(lab):
    lab.prometheus.kill()
    operator = lab.start_operator()

    lab.apply_ready(billing_item("cards"))

    assert operator.probe("/readyz") == 200
