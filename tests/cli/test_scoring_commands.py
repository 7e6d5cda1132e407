from dynamo_core.paths import EXAMPLES

BATTERY = EXAMPLES / "battery" / "event.toml"


def test_trials_are_scored_corrected_listed_and_exported(dynamo, tmp_path):
    (tmp_path / "day.csv").write_text("day,cell,temperature_c,load_kg,endurance_min\n1,new,0,10,51\n1,new,0,10,62\n")
    dynamo("create", BATTERY, "--id", "e")
    dynamo("import", "e", "day.csv")
    assert dynamo("score", "e", "no.1", "--as", "NT", "--reason", "logger off").out == "Scored no.1 no-test.\n"
    corrected = dynamo("correct", "e", "no.2", "endurance_min=26,5", "--reason", "typo")
    assert corrected.out == "Corrected no.2: endurance_min 62 to 26.5.\n"
    assert "has no trial 'no.3'" in dynamo("score", "e", "no.3", "--as", "valid", "--reason", "x", code=1).err
    assert "as in error_m=14" in dynamo("correct", "e", "no.2", "--reason", "x", code=1).err
    assert "1 valid, 1 no-test" in dynamo("trials", "e").out
    assert dynamo("export", "e").out.splitlines()[1:] == [
        ",1,new,0,10,51,no-test,logger off",
        ",1,new,0,10,26.5,valid,",
    ]
    dynamo("withdraw", "e", 1, "--reason", "misfiled")
    dynamo("restore", "e", 1)
    assert "misfiled" in dynamo("trials", "e", "no.2").out
