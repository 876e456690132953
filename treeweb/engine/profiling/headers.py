"""What a column's header suggests, in English or Vietnamese. A hint: the values decide."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

# "record" names a thing that may be numbered (an order, a phone) or counted.
Hint = Literal["identifier", "record", "person", "name", "text", "measure", ""]
WeightHint = Literal["count", "sampling", "weight", ""]

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+|#")


def _any_of(phrases: str, ending: str = "") -> re.Pattern[str]:
    """Matches any of the phrases as whole words, with or without the spaces inside it."""
    choices = "|".join(phrase.strip().replace(" ", " ?") for phrase in phrases.split(","))
    return re.compile(rf"(?<!\w)(?:{choices}){ending}(?!\w)")


_ENDS_AS_IDENTIFIER = re.compile(
    r"(?<!\bof )\b(?:id|code|key|uuid|guid)(?: no| number)?$|^(?:id|ma|stt)(?: |$)"
    r"|(?:customer|cust|client|user|member|patient|student|employee|order|record|row|case)id$"
    r"|^[cpstu]id$"
)
_MEASURE = _any_of(
    """age, years?, income, salary, wages?, pay, price, costs?, amount, amt, balance, revenue,
    sales, profit, spend, spent, spending, charges?, fees?, fare, value, worth, budget, limit, debt,
    assets, savings, turnover, earnings, rent, tax, total, sum, count, quantity, qty, number of,
    num of, no of, weight, wgt, height, length, width, depth, size, area, volume, distance, mileage,
    population, score, points, rate, ratio, percent, level, dose, temperature, temp, speed,
    pressure, duration, tenure, time, timestamp, days, months, weeks, hours, minutes, seconds,
    usage, calls, visits, usd, vnd, eur, kg, km, cm, mm, tuoi, nam, thu nhap, luong, gia, tien,
    chi phi, chi tieu, doanh thu, doanh so, loi nhuan, so du, du no, han muc, tai san, tong, diem,
    so lan, so nguoi, so ngay, so thang, so gio, can nang, chieu cao, chieu dai, dien tich,
    khoang cach, dan so, nhiet do, toc do, ty le, ti le, thoi gian, cuoc, rank, ranking, position,
    experience, hour, day, week, month, quarter, period, stamp, bytes, capital, cap, gdp, deposits?,
    premium, xep hang, thu hang, kinh nghiem, ngay, tuan, thang, von, vay, thue, phi"""
)
_IDENTIFIER = _any_of(
    """id, identifier, uuid, guid, serial, sku, isbn, imei, vin, ssn, iban, passport, barcode, zip,
    postcode, e mail, row number, unnamed, stt, so thu tu, cmnd, cmt, cccd, can cuoc, chung minh,
    ho chieu, so phieu, so ho so, so hoa don, so hop dong, so bao danh, sbd, so hieu, bien so,
    so the, so tai khoan, stk, ma so, ma kh, ma nv, ma sv, ma hs, ms sv, ms nv, mst, sdt,
    so dien thoai, so dt, so hd, phone number, card number, account number"""
)
_PERSON = _any_of(
    """first name, last name, full name, given name, family name, middle name, sur name, user name,
    customer name, client name, employee name, patient name, student name, ho ten, ho va ten,
    ho dem, ho lot, ten kh, ten khach hang, ten nhan vien, ten sinh vien, ten benh nhan, ^ho$"""
)
_NAME = _any_of("name, ten, address, dia chi")
_TEXT = _any_of(
    "notes?, comments?, remarks?, description, feedback, ghi chu, mo ta, nhan xet, noi dung, y kien"
)
# What a row is about, as opposed to a kind that many rows share, such as a product or a town.
_INDIVIDUALS = """card, account, acct, ticket, invoice, order, receipt, policy, record, row, case,
    transaction, txn, employee, tai khoan, hoa don, don hang, hop dong, phieu, nhan vien, nv, sv"""
# Those who can come back on many rows, each time under the same number.
_PEOPLE = """customer, cust, client, user, member, patient, student, subject, subj, participant,
    respondent, person, passenger, applicant, household, company, firm, khach hang, kh, sinh vien,
    benh nhan, bn, cong ty, doanh nghiep"""
_PERSONAL = """phone, telephone, tel, mobile, fax, e mail, ssn, passport, dien thoai, di dong, sdt,
    cmnd, cccd"""
_INDIVIDUAL = _any_of(
    f"{_INDIVIDUALS}, {_PEOPLE}, {_PERSONAL}, ^id$, ^name$, ^ten$", ending="(?:id)?"
)
# "Invoice" numbers invoices, but "Invoice VAT" does not.
_ENDS_AS_RECORD = _any_of(f"{_INDIVIDUALS}, {_PEOPLE}", ending="(?:no|num)?$")
# "loanid" and "docno" are two words, but "unpaid" and "casino" are not.
_RUN_TOGETHER = re.compile(
    r"(?<![aeiou])(?<!ac|al|ol|ip|um|ap|br|gr|ov|rb|xb)(?<!\b[bklmr])id$"
    r"|\b(?:doc|obs|seq|rec|reg|ref)(?:no|nr|num)$"
)
_ENDS_AS_INDIVIDUAL = _any_of(
    f"{_INDIVIDUALS}, {_PEOPLE}, {_PERSONAL}, ^id",
    ending="(?: ?(?:id|no|nb?r|num|number|code|key|ref|#))?$",
)
_ONE_OF_PEOPLE = re.compile(
    rf"id|(?:ma |id )?{_any_of(_PEOPLE, ending='(?: ?(?:id|no|nr|number))?').pattern}"
)
_RECORD = _any_of(f"{_PERSONAL}, no$, nr$, nbr$, num$, number$, #, ref, reference, ^index$, ^tt$")
_OUTCOME = _any_of(
    r"""cancel\w*, churn\w*, terminat\w+, exit\w*, leaving, closed, closing, closure, refund\w*,
    resign\w*, death, dead, died, deceased, alive, surviv\w+, censor\w*, outcome, result, reason,
    status, target, predicted, prediction, end date, written off, write off, huy, nghi viec,
    thoi viec, roi bo, cham dut, ket thuc, ket qua, ly do, li do, hoan tien, tu vong, trang thai"""
)
_HINTS: tuple[tuple[re.Pattern[str], Hint], ...] = (
    (_ENDS_AS_IDENTIFIER, "identifier"),
    (_PERSON, "person"),
    (_MEASURE, "measure"),
    (_IDENTIFIER, "identifier"),
    (_NAME, "name"),
    (_TEXT, "text"),
    (_RECORD, "record"),
    (_ENDS_AS_RECORD, "record"),
    (_RUN_TOGETHER, "record"),
)
_TARGET = _any_of(
    r"""target, ^class$, label, outcome, result, churn\w*, ^left$, exited, attrition, surviv\w+,
    defaulted, fraud\w*, approved, converted, bought, buys?, purchased, subscribed, diagnosis,
    decision, ^y$, ket qua, ket luan, quyet dinh, xep loai, phan loai, roi bo, nghi viec, mua"""
)
# As often an input: a ticket's class, an earlier default.
_MAYBE_TARGET = _any_of("class, left, default, response, status")
_AMOUNT_TARGET = _any_of(
    """price, spend, spent, sales, revenue, profit, claims?, wage, salary, ^gia$, gia ban, gia nha,
    doanh thu, doanh so, loi nhuan, chi tieu"""
)
_WEIGHTS: tuple[tuple[re.Pattern[str], WeightHint], ...] = (
    (
        _any_of(
            """freq, frequency, counts?, cnt, ^n$, n obs, n cases, ^cases$, ^total$, ^number$,
            ^number of, ^no of, tan so, so luong, so nguoi, so ca, so truong hop, so luot"""
        ),
        "count",
    ),
    (
        re.compile(
            r"wgt$|\b(?:per|hh|final|fnl|samp|pop) ?wt$|trong ?so|quyen ?so"
            r"|\b(?:sampl\w+|survey|design|final|population|case|person|household|p) ?weights?$"
        ),
        "sampling",
    ),
    (_any_of("^weights?$, ^wt$, ^w$"), "weight"),
)
_FILLERS = _any_of(
    """the, has, was, will, for, and, not, type, class, label, flag, target, col, column, var,
    variable, field, feature, attr, attribute, loai, cua, cot"""
)


def _without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text)).replace("đ", "d").replace("Đ", "D")


def searchable(text: str) -> str:
    """So that "thu nhap" finds "Thu nhập"."""
    return _without_accents(text).casefold()


def has_words(text: str, search: str) -> bool:
    """Whether every word of the search occurs in the text, in any case, with or without accents."""
    folded = searchable(text)
    return all(word in folded for word in searchable(search).split())


def plain_words(text: str) -> str:
    """Lower-case words without accents: "SốPhiếuĐT" and "so_phieu_dt" give "so phieu dt"."""
    return " ".join(_WORD.findall(_without_accents(text))).lower()


@lru_cache(maxsize=4096)
def header_hint(header: str) -> Hint:
    words = plain_words(header)
    return next((hint for pattern, hint in _HINTS if pattern.search(words)), "")


def weight_hint(header: str) -> WeightHint:
    words = plain_words(header)
    return next((hint for pattern, hint in _WEIGHTS if pattern.search(words)), "")


def names_individuals(header: str) -> bool:
    """Customers or invoices, rather than products or towns."""
    return bool(_INDIVIDUAL.search(plain_words(header)))


def identifies_individuals(header: str) -> bool:
    """Such as "Invoice no" or "Mã khách hàng", but not "customer zip code"."""
    return bool(_ENDS_AS_INDIVIDUAL.search(plain_words(header)))


def only_names_people(header: str) -> bool:
    """Such as "ID", "subject" or "Customer no", but not "customer type"."""
    return bool(_ONE_OF_PEOPLE.fullmatch(plain_words(header)))


def numbers_individuals(header: str) -> bool:
    """Such as "Patient nbr"."""
    return names_individuals(header) and bool(
        re.search(r" n(?:o|b?r|um|umber)$", plain_words(header))
    )


def target_likeness(header: str) -> float:
    """1 for a header that names an outcome, a half for one that may, else 0."""
    words = plain_words(header)
    may_be = _MAYBE_TARGET.search(words) or _AMOUNT_TARGET.search(words)
    return 1 if _TARGET.search(words) else 0.5 * bool(may_be)


def speaks_of_outcome(header: str, target: str) -> bool:
    """Whether the header names something known only afterwards, or holds the target's header."""
    stems = _stems(target)
    return bool(stems and stems <= _stems(header)) or bool(_OUTCOME.search(plain_words(header)))


def _stems(header: str) -> set[str]:
    return {word[:5] for word in _FILLERS.sub("", plain_words(header)).split() if len(word) > 2}
