#include "finance/print/page.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/zone.h"

typedef struct {
    const char *tag, *invoice, *draft, *payer, *month, *number, *issued, *contract, *model;
    const char *charge, *quantity, *price, *amount, *total, *incomplete, *unfinished, *carried;
    const char *types[LINE_TYPES];
} Words;

static const Words WORDS[] = {
    [LANGUAGE_ENGLISH] =
        {"en",
         "Invoice",
         "Draft invoice",
         "Payer",
         "Month",
         "Number",
         "Issued (UTC)",
         "Contract",
         "Cost model",
         "Charge",
         "Quantity",
         "Price",
         "Amount",
         "Total",
         "Hours that were not fully measured, and may be corrected later",
         "This is a draft. Its amounts can change until the month is closed.",
         "That month's charges before adjustments and credits, as they now are and as they were invoiced",
         {"Usage", "Reservation", "Covered by reservation", "Volume tier", "Discount", "Shared cost", "Fee",
          "Top-up to the minimum", "Adjustment", "Correction", "Credit"}},
    [LANGUAGE_CHINESE] = {"zh",
                          "结算单",
                          "结算单（草稿）",
                          "付款方",
                          "账期",
                          "编号",
                          "出具日期（UTC）",
                          "合同",
                          "成本模型",
                          "费用项",
                          "数量",
                          "单价",
                          "金额",
                          "合计",
                          "计量不完整、日后可能更正的小时数",
                          "本单为草稿，关账前金额仍可能变动。",
                          "该账期调整与额度抵扣前的费用：现值减已结算值",
                          {"用量", "预留", "预留抵扣", "阶梯优惠", "折扣", "分摊费用", "附加费", "最低消费补足", "调整",
                           "更正", "额度抵扣"}},
};

/* No paper size is set, so it fits whichever the printer has. */
static const char STYLE[] =
    "@page{margin:18mm}"
    "body{font:10.5pt/1.4 system-ui,sans-serif;color:#111;background:#fff;margin:0}"
    "article{max-width:180mm;margin:0 auto;overflow-wrap:anywhere}"
    "article+article{break-before:page}"
    "@media screen{article{padding:16mm 8mm}article+article{border-top:1px dashed #999}}"
    "header{display:flex;justify-content:space-between;align-items:baseline;gap:2em;border-bottom:2px solid}"
    "h1{font-size:20pt;margin:0 0 .3em;flex:none}"
    "dl{display:grid;grid-template-columns:max-content 1fr;gap:.2em 2em;margin:1.5em 0}"
    "dt,small{color:#555}dd{margin:0}small{display:block}"
    "table{width:100%;border-collapse:collapse}"
    "tr{break-inside:avoid}"
    "th,td{padding:.45em 0 .45em 1.2em;text-align:right;vertical-align:top;white-space:nowrap;"
    "font-variant-numeric:tabular-nums;border-bottom:1px solid #ccc}"
    "th:first-child,td:first-child{padding-left:0;text-align:left;white-space:normal;width:100%}"
    "thead th{border-bottom:1px solid}"
    ".total{break-before:avoid}"
    ".total>*{font-weight:bold;font-size:12pt;border-top:2px solid;border-bottom:0}";

static void add_text(Buffer *out, const char *text)
{
    for (const char *at = text_or(text, ""); *at; at++)
        if (strchr("&<>\"'", *at) || (unsigned char)*at < ' ')
            buffer_printf(out, "&#%d;", (unsigned char)*at < ' ' ? ' ' : *at);
        else
            buffer_add_char(out, *at);
}

/* <bdi> keeps a name in a right-to-left script from turning its neighbours round. */
static void add_element(Buffer *out, const char *tag, const char *text)
{
    buffer_printf(out, "<%s><bdi>", tag);
    add_text(out, text);
    buffer_printf(out, "</bdi></%s>", tag);
}

static void add_fact(Buffer *out, const char *name, const char *value)
{
    if (text_empty(value))
        return;
    buffer_printf(out, "<dt>%s</dt>", name);
    add_element(out, "dd", value);
    buffer_add_char(out, '\n');
}

static void add_line(Buffer *out, const Invoice *invoice, const InvoiceLine *line, const Words *words)
{
    AUTO(buffer_done) Buffer subject = {0};
    const TimeText month = month_format(line->month);
    const char *const parts[] = {line->name, line->item, line->method, line->month ? month.text : ""};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!text_empty(parts[i])) {
            buffer_separate(&subject, " · ");
            buffer_add(&subject, parts[i]);
        }
    buffer_printf(out, "<tr><td><b>%s</b> ", words->types[line->type]);
    add_element(out, "span", subject.data);
    if (line->type == LINE_CORRECTION)
        add_element(out, "small", words->carried);
    if (!text_empty(line->formula))
        add_element(out, "small", line->formula);
    if (!text_empty(line->reason))
        add_element(out, "small", line->reason);
    buffer_add(out, "</td><td>");
    add_text(out, line->quantity);
    if (!text_empty(line->quantity) && !text_empty(line->unit))
        add_element(out, "small", line->unit);
    buffer_add(out, "</td>");
    add_element(out, "td", line->price);
    add_element(out, "td", invoice_format(invoice, line->amount).text);
    buffer_add(out, "</tr>\n");
}

void page_begin(Language language, Buffer *out)
{
    const Words *words = &WORDS[language];
    buffer_printf(out,
                  "<!doctype html>\n<html lang=\"%s\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<title>%s</title>\n<style>%s</style>\n</head>\n<body>\n",
                  words->tag, words->invoice, STYLE);
}

int page_add(const Invoice *invoice, const char *issuer, Language language, Buffer *out, Error *error)
{
    const Words *words = &WORDS[language];
    Decimal total;
    if (invoice_sum(invoice, LINE_CREDIT, &total, error) < 0)
        return -1;
    buffer_printf(out, "<article>\n<header><h1>%s</h1>", invoice->issued ? words->invoice : words->draft);
    add_element(out, "b", issuer);
    buffer_add(out, "</header>\n<dl>\n");
    add_fact(out, words->payer, invoice->payer);
    add_fact(out, words->month, month_format(invoice->month).text);
    add_fact(out, words->number, invoice->number);
    add_fact(out, words->issued, invoice->issued ? date_format(zone_date(NULL, invoice->issued)).text : "");
    add_fact(out, words->contract, invoice->contract);
    add_fact(out, words->model, invoice->model);
    buffer_add(out, "</dl>\n");
    if (invoice->incomplete_hours)
        buffer_printf(out, "<p>%s: %" PRId64 "</p>\n", words->incomplete, invoice->incomplete_hours);
    if (!invoice->issued)
        add_element(out, "p", words->unfinished);
    if (!text_empty(invoice->message))
        add_element(out, "p", invoice->message);
    buffer_printf(out, "<table>\n<thead><tr><th>%s</th><th>%s</th><th>%s</th><th>%s</th></tr></thead>\n<tbody>\n",
                  words->charge, words->quantity, words->price, words->amount);
    ARRAY_FOREACH (line, &invoice->lines)
        add_line(out, invoice, line, words);
    buffer_printf(out, "<tr class=\"total\"><td>%s</td><td></td>", words->total);
    add_element(out, "td", invoice->currency);
    add_element(out, "td", invoice_format(invoice, total).text);
    buffer_add(out, "</tr>\n</tbody>\n</table>\n");
    buffer_add(out, "</article>\n");
    return 0;
}

void page_end(Buffer *out)
{
    buffer_add(out, "</body>\n</html>\n");
}
