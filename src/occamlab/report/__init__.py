"""From a frame of scores to statistics, tables, plots and a page. It knows no study."""
