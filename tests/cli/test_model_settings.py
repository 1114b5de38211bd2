def test_a_mistake_in_the_models_settings_stops_the_service_before_it_serves(service):
    failed = service.deployment.run("serve", "--port", 0, embedding_dimensions=64, succeeds=False)
    assert "Only a remote model" in failed.stderr and "serving" not in failed.stdout
