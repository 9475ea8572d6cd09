"""The few things that only a heading can tell. Each pattern is searched for in its `words`."""

import re

_GAPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W\d_]+")


def words(name: str) -> str:
    """`SalePrice`, `sale_price` and `SALE PRICE` as `sale price`."""
    return " ".join(_GAPS.sub(" ", name).casefold().split())


def _any(whole_words: str, parts: str = "") -> re.Pattern[str]:
    return re.compile("|".join([rf"\b(?:{'|'.join(whole_words.split())})s?\b", *parts.split()]))


PERSON = _any(
    "own owner buyer seller grantor grantee purchaser applicant taxpayer tenant occupant agent "
    "broker appraiser notary mortgagor officer contact customer client e?mail tel mobile "
    r"(?:first|last|full|sur|owner|buyer|seller)\s?name",
    "phone telefon käufer eigentümer propri[eé]ta comprador 姓名 氏名 所有(?:者|.人) 소유자",
)
PRIVATE = _any(
    r"ssn(?!\sporch) dob born race sex gender marital religion nationality disability hispanic "
    "veteran income salary wage credit fico dti ltv loan mortgage debt sexe sexo raza raça renda",
    "borrower birth ethnic einkommen geschlecht revenus?$ ingreso reddito доход 소득 성별 인종 "
    "收入 年収 所得 性[别別] 民族 [种種]族",
)
# The median income of a tract, or the income from a building, is no person's.
IMPERSONAL = _any("median med mean avg average capita pct share tract rental operating")
ADDRESS = _any(
    r"addr situs paon saon street(?!\s(?:type|front\w*|width)) strasse ^(?:apt|flat|unit)$ "
    r"(?:house|st|unit|apt|apartment|flat|door)\s(?:no|nr|num|number)",
    "addres adres indirizzo direcci[oó]n endereço hausn 地址 住所 門牌 주소",
)
REMARKS = _any(
    "note comment remark url legal", "bemerkung observa uwagi примечан 備[註考] 备注 비고"
)
PLACE = _any(
    "zip zipcode postcode postal postalcode plz tract fips geoid ward district neighbou?rhood nbhd "
    "borough township town city county region municipality suburb zone subdivision precinct state"
)
MEASURE = _any(
    "area sq sqm sf size acre frontage built remodel(?:led|ed)? renovated rooms bed bath floor "
    "garage distance lat latitude lon long lng longitude easting northing ^[xy]$",
    "sqft bedroom bathroom fläche baujahr surface superfic powierzchni площад 面[積积] 면적",
)
ID = _any(  # At the end of a heading.
    "(?:id|pid|pin|apn|parid|parcel|parcelid|objectid|uuid|guid|key|ref|reference|folio|account|deed"
    "|instrument|document|book|page|no|nr|num|number|order|index|row|rownames|unnamed)$"
)
CODE = _any("(?:code|cd|class|subclass|type|zoning|id)$")
QUANTITY = _any("distance dist to per in of from median mean avg")

# For suggesting roles.
PRICE = _any(
    r"cena consideration sale\sam(?:oun)?t",
    "price preis prix precio prezzo preço prijs цена valeur.fonci [價价価] 금액 가격",
)
OTHER_PRICE = _any(
    "per unit m psf avm last", r"\b(?:sq|list|ask|adj|est|pred|prev|prior|assess) [單单単]"
)
PROPERTY = _any(
    r"(?:tax\s)?(?:parcel|apn|pin|pid|parid|folio|uprn|bbl|property)\s?(?:id|no|nbr|num|number)?"
)
SALE = _any(
    "deed contract", "sale sold transact transfer closing kauf vent[ea] mutation 交易 成交 계약"
)
DATE = _any("date datum fecha data month year yr sold", "[日月일]")
OTHER_DATE = _any(
    "dob", "birth buil[td] lease list prev prior assess valu apprais updat modif start"
)
