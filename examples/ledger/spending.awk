# Mapper: each posting to an expense account, as month, account, currency and amount.
BEGIN { FS = OFS = "\t" }
$3 ~ /^Expenses(:|$)/ { print substr($1, 1, 7), $3, $5, $4 }
