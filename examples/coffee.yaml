# Orders at a coffee bar, such as "can I get a large dark roast latte with a bit of soy milk".
#   earmark listen --grammar examples/coffee.yaml
language: en
intents:
  orderDrink:
    data:
      - sentences:
          - "<request> [<one>] <drink> [with <extras>]"
          # Without a request, a drink alone is too ordinary a thing to say.
          - "[<one>] <drink> (with <extras>|please)"
          - "[<one>] ({size}|{roast}|{numberOfShots}) <drink>"
expansion_rules:
  request: >-
    (can|could|may) I (get|have|order) | I (want|need|would like) | I'd like | I'll (have|take)
    | (get|give|make|brew) me | brew
  one: "a|an|one"
  drink: "([{size}];[{roast}];[{numberOfShots}]) {coffeeDrink}"
  extras: "{milkAmount} [and {sugarAmount}] | {sugarAmount} [and {milkAmount}]"
  amount: "a [little] bit of | some | a lot of | lots of"
lists:
  coffeeDrink:
    values: [americano, cappuccino, espresso, latte, mocha, iced mocha, coffee, drip coffee, house coffee, iced coffee]
  size:
    values: [small, medium, large, (eight|twelve|sixteen|twenty) ounce]
  roast:
    values: [(light|medium|dark) roast]
  numberOfShots:
    values: [(single|double|triple) shot]
  milkAmount:
    values:
      - "[<amount>] ([skim|whole|soy|almond] milk | cream)"
  sugarAmount:
    values:
      - "[<amount>] ([brown] sugar | sweetener)"
