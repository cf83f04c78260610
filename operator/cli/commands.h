/* Each command takes its own arguments, starting with its name, and returns the exit status. */
#pragma once

int init_main(int argc, char **argv);
int run_main(int argc, char **argv);
int render_main(int argc, char **argv);
int import_main(int argc, char **argv);
int report_main(int argc, char **argv);
int invoice_main(int argc, char **argv);
int preview_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int ledger_main(int argc, char **argv);
