"""Reports: tables, plots and pages, drawn from results. Nothing is fitted here."""
