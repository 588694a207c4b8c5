"""E-mail: one message (.eml) or a mailbox (.mbox)."""
