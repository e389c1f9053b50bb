"""fio's reports and logs."""
