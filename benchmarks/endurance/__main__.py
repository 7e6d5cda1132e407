"""All three runs, which take about half an hour."""

from . import kills, load, outages

if __name__ == "__main__":
    for run in (load, kills, outages):
        run.main()
        print()
